"""Columns, fields and paging that several pages use."""

from collections.abc import Callable, Iterable, Mapping
from math import ceil
from typing import Any

import pyarrow as pa

from dpe_spark.errors import NotFoundError
from dpe_spark.explore.layout import Column, Field, Row, address
from dpe_spark.explore.views import Views

Query = Mapping[str, str]

PAGE_ROWS = 25


def to_person(column: str = "person_id") -> Callable[[Row, Any], str]:
    """A link by the id in a column, since two people can be shown by one name."""
    return lambda row, _: address("person", name=row[column])


def to_listed_person(row: Row, name: Any) -> str:
    """The same for a cell of several names, whose row has their `ids`."""
    return address("person", name=row["ids"][name])


PERSON = Column("person", "Person", link=to_person())
PERIOD = Column("period", "Period")
MENTIONS = Column("mentions", "Mentions", ",")


def chosen_period(views: Views, query: Query) -> str | None:
    """The model's own label for the period asked for."""
    return views.model.periods[views.model.period(query["period"])] if "period" in query else None


def choice(name: str, label: str, value: str | None, options: Iterable[str], unset: str) -> Field:
    return Field(name, label, "choice", value or "", {"": unset} | {o: o for o in options})


def period_field(views: Views, period: str | None, unset: str = "All") -> Field:
    return choice("period", "Period", period, views.model.periods, unset)


def paged(rows: pa.Table, page: str, query: Query) -> tuple[pa.Table, dict[str, str]]:
    """The rows of the page asked for, numbered by `place`, and links to those on either side."""
    last, asked = max(1, ceil(len(rows) / PAGE_ROWS)), query.get("page", "1")
    if not (asked.isdecimal() and len(asked) < 10 and 1 <= (number := int(asked)) <= last):
        raise NotFoundError(f"There is no page {asked}. The pages run from 1 to {last}.")
    links = {
        text: address(page, **{**query, "page": str(other)})
        for text, other in (("← Previous", number - 1), ("Next →", number + 1))
        if 1 <= other <= last
    }
    first = (number - 1) * PAGE_ROWS
    shown = rows.slice(first, PAGE_ROWS)
    return shown.append_column("place", pa.arange(first + 1, first + 1 + len(shown))), links


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def span(periods: list[str]) -> str:
    return periods[0] if len(periods) == 1 else f"{periods[0]} to {periods[-1]}"
