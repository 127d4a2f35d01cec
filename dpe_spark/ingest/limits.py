"""How large input may be. Each limit is far above what news holds, and bounds memory or time."""

ARTICLE_CHARACTERS = 2_000_000
HTML_TAGS = 50_000
UNCLOSED_HTML_TAGS = 500
# One line, row or JSON value. It may be a whole page of API results.
RECORD_CHARACTERS = 64_000_000
NESTING = 100
TOO_DEEP = f"nested deeper than the limit of {NESTING} levels"
FILE_BYTES = 100 * 10**9
# A compressed file may unpack to this many times its size, or to the allowance if that is more.
UNPACKING_RATIO = 500
UNPACKING_ALLOWANCE = 100 * 10**6
