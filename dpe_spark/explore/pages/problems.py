"""The page for a question that cannot be answered, with ways on from it."""

from dpe_spark.errors import DpeError, InputError, NotFoundError
from dpe_spark.explore.directory import UnknownPersonError
from dpe_spark.explore.layout import Column, Page, Panel, Row, address
from dpe_spark.explore.pages.parts import MENTIONS, Query


def problem_page(error: DpeError, page: str, query: Query) -> Page:
    query = {key: value for key, value in query.items() if key != "csv"}
    if isinstance(error, UnknownPersonError):
        return Page("Who do you mean?", str(error), [_candidates(error, page, query)], status=404)
    links = {
        f"Try again without the {key}": address(page, **{**query, key: ""})
        for key in ("period", "section", "word", "page")
        if key in query
    }
    if isinstance(error, NotFoundError):
        return Page("Not found", str(error), links=links, status=404)
    status = 400 if isinstance(error, InputError) else 500
    return Page("That cannot be shown", str(error), links=links, status=status)


def _candidates(error: UnknownPersonError, page: str, query: Query) -> Panel:
    """Each leads to the same page, with their id in place of what was typed."""

    def instead(row: Row, _: str) -> str:
        mended = {k: row["person_id"] if v == error.typed else v for k, v in query.items()}
        return address(page, **mended)

    return Panel(
        "",
        "The nearest names",
        "",
        error.candidates,
        [Column("person", "Person", link=instead), MENTIONS],
        if_empty="No name is like it. Try searching for the surname alone.",
    )
