"""Link articles whose names are in brackets, with no Spark."""

from datetime import date

import pyarrow as pa

from dpe_spark.link.articles import TAGGED
from dpe_spark.link.linker import Linker
from dpe_spark.link.overrides import Overrides
from dpe_spark.link.people_in_texts import link_here
from dpe_spark.settings.link import Linking
from tests.lakes import unmark


def tagged(articles):
    """Each article is its marked text, or a dict with that as `text`."""
    rows = []
    for number, article in enumerate(articles):
        given = {"text": article} if isinstance(article, str) else article
        day = date.fromisoformat(given.get("date", "2001-06-01"))
        when = {"month": day.year * 12 + day.month - 1, "day": (day - date(1970, 1, 1)).days}
        marks = dict(zip(("text", "starts", "ends"), unmark(given["text"]), strict=True))
        rows.append({"id": f"a{number}"} | given | when | marks)
    return pa.Table.from_pylist(rows, TAGGED)


def link(articles, overrides=None, omit_repeats=False, **settings):
    linker = Linker(Linking(**settings), Overrides(**overrides or {}), omit_repeats)
    return link_here(tagged(articles), linker)


def read(linked, article, *columns):
    """Some columns of the mentions of the numbered article, in the order of its text."""
    rows = linked.mentions.sort_by("start").to_pylist()
    values = [tuple(r[c] for c in columns) for r in rows if r["article_id"] == f"a{article}"]
    return values if len(columns) > 1 else [value for (value,) in values]


def who(*articles, **options):
    """Who each name of the first article is linked to."""
    return read(link(articles, **options), 0, "person")


def counts(linked):
    return {row["person"]: row["mentions"] for row in linked.people.to_pylist()}


def daily(text, days, first="2001-06-01", **fields):
    """An article a day. `{}` in the text stands for its number."""
    start = date.fromisoformat(first).toordinal()
    return [
        {"text": text.format(n), "date": str(date.fromordinal(start + n)), **fields}
        for n in range(days)
    ]
