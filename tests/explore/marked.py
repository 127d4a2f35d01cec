"""Text that a page, a chart or a spreadsheet would obey if it were not kept as text."""

NAME = '=<a href="/x">B</a> Tolliver'
SCRIPT = '<img src=x onerror="alert(1)">'
SECTION = "@<b>sport</b>"
TITLE = "</script><script>alert(2)</script>"
