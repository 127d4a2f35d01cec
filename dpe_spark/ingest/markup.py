"""Turn an HTML body into text, and leave plain text exactly as it is."""

import html
import re

from selectolax.lexbor import LexborHTMLParser

from dpe_spark.ingest import limits
from dpe_spark.ingest.records import BadRecord

_BLOCKS = (
    "p,div,br,hr,h1,h2,h3,h4,h5,h6,li,ul,ol,dt,dd,table,tr,td,th,blockquote,pre,article,section"
)
_OTHERS = "html,body,main,header,a,b,i,u,em,strong,span,sub,sup,small,time,code,font,img"
# What stands around or beside a story.
_FURNITURE = "head,script,style,noscript,template,iframe,svg,nav,aside,figure,footer"

_ELEMENT = f"{_BLOCKS},{_OTHERS},{_FURNITURE}".replace(",", "|")
_TAG = re.compile(rf"</(?:{_ELEMENT})>|<(?:p|br ?/?)>|<(?:p|a|div|img) \w+=", re.IGNORECASE)
_OPENS_BLOCK = re.compile(
    rf"\s*<(?:!doctype|!--|html|body|figure|{_BLOCKS.replace(',', '|')})[\s/>]", re.IGNORECASE
)
_NESTING_TAG = re.compile(r"<(/?)(?:div|span|font|small|strong|em|[abiu])[\s>]", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:[A-Za-z]\w{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")
_BREAK = "\u2029"


def as_text(body: str, *, plain_column: bool) -> str:
    """In a column meant for plain text, tags count only if the body opens with a block."""
    if plain_column and not _OPENS_BLOCK.match(body):
        return body
    if _TAG.search(body):
        return _text_of_html(body)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), body)


def _text_of_html(body: str) -> str:
    _check_size(body)
    page = LexborHTMLParser(body)
    page.strip_tags(_FURNITURE.split(","))
    if not (blocks := page.css(_BLOCKS)):
        return page.text().strip()  # Only its own line ends divide it into paragraphs.
    for block in blocks:
        block.insert_before(_BREAK)
        block.insert_after(_BREAK)
    paragraphs = (" ".join(part.split()) for part in page.text().split(_BREAK))
    return "\n\n".join(filter(None, paragraphs))


def _check_size(body: str) -> None:
    """The parser's work is the number of tags times the number that are left open."""
    if (tags := body.count("<")) > limits.HTML_TAGS:
        raise BadRecord(f"over the limit of {limits.HTML_TAGS:,} HTML tags")
    if tags > limits.UNCLOSED_HTML_TAGS:
        slashes = _NESTING_TAG.findall(body)
        if slashes.count("") - slashes.count("/") > limits.UNCLOSED_HTML_TAGS:
            raise BadRecord(f"over the limit of {limits.UNCLOSED_HTML_TAGS} unclosed HTML tags")
