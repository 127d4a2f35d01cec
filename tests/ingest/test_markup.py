import pytest

from dpe_spark.ingest.markup import as_text


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            "<h2>Ivo Quill</h2><p>Nerys\n  <b>P</b>ell &amp; co.</p>",
            "Ivo Quill\n\nNerys Pell & co.",
        ),
        ("<ul><li>Quill<li>Pell</ul>One<br>Two", "Quill\n\nPell\n\nOne\n\nTwo"),
        ("<p>Story<script>x()</script></p><aside><p>Related: Brandt</p></aside>", "Story"),
        ("<!DOCTYPE html><html><head><title>Site</title></head><body>Story</body></html>", "Story"),
        ("One <i>line</i>.\n\nAnother.", "One line.\n\nAnother."),
        ("Fish &amp; chips&#8230; R&D;\n", "Fish & chips… R&D;\n"),
    ],
)
def test_html_becomes_text(body, text):
    assert as_text(body, plain_column=False) == text


@pytest.mark.parametrize("body", [" 1 < 2 > 0\r\n\r\n& so on ", "Write to <ivo@example.org>"])
def test_plain_text_is_untouched_in_any_column(body):
    assert as_text(body, plain_column=False) == body


def test_a_plain_column_is_html_only_if_it_opens_with_a_block():
    assert as_text("<p>Story</p>", plain_column=True) == "Story"
    about_html = "<b>Tags</b> such as <p> and &amp; are markup."
    assert as_text(about_html, plain_column=True) == about_html
