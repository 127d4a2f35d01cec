"""The front page, and the results of a search."""

from dpe_spark.explore.layout import Column, Field, Page, Panel
from dpe_spark.explore.pages.parts import (
    MENTIONS,
    PERSON,
    Query,
    chosen_period,
    counted,
    paged,
    period_field,
    span,
)
from dpe_spark.explore.views import Views

_MOST_FOUND = 50


def most_mentioned(views: Views, query: Query) -> Page:
    period = chosen_period(views, query)
    rows = views.most_mentioned(period)
    shown, links = paged(rows, "", query)
    panel = Panel(
        "people",
        f"Most mentioned in {period}" if period else "Most mentioned",
        "A mention is any form of the name that was linked to the person.",
        rows,
        [Column("place", "Rank", ","), PERSON, MENTIONS, Column("bar", "", is_bar=True)],
        [row | {"bar": row["mentions"] / rows["mentions"][0].as_py()} for row in shown.to_pylist()],
        links=links,
    )
    form = [period_field(views, period)] if views.has("count") else []
    return Page("People in the news", summary(views), [panel], form)


def summary(views: Views) -> str:
    people = counted(views.directory.count, "person", "people")
    articles = counted(views.model.build("ingest").facts["articles"], "article")
    when = f", {span(views.model.periods)}" if views.has("count") else ""
    return f"{people} named in {articles}{when}."


def search(views: Views, query: Query) -> Page:
    typed = query.get("q", "")
    panel = Panel(
        "people",
        f"Names like “{typed}”",
        "",
        views.directory.search(typed, _MOST_FOUND),
        [PERSON, MENTIONS],
        if_empty="No name is like it. Try the surname alone.",
    )
    return Page("Search", "", [panel] if typed else [], [Field("q", "Name", "text", typed)])
