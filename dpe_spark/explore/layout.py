"""What a page is made of. The explorer and the report both fill these and render them alike."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from importlib.resources import files
from typing import Any, Literal
from urllib.parse import urlencode

import pyarrow as pa
from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.graph_objects import Figure

Row = Mapping[str, Any]

STATIC = files("dpe_spark.explore") / "static"
PLOTLY_SCRIPT = files("plotly") / "package_data" / "plotly.min.js"


def address(page: str, /, **query: str | int | None) -> str:
    given = urlencode({key: value for key, value in query.items() if value})
    return f"/{page}?{given}" if given else f"/{page}"


def security_policy(scripts: str, rest: str) -> str:
    """Plotly styles what it draws inline. Nothing may come from, or go to, another host."""
    return (
        f"default-src {rest}; script-src {scripts}; style-src 'self' 'unsafe-inline'; "
        "img-src data:; base-uri 'none'; form-action 'self'"
    )


@dataclass(frozen=True)
class Column:
    key: str
    heading: str
    number: str = ""
    """The format of a column of numbers."""
    link: Callable[[Row, Any], str | None] | None = None
    """Where a value leads, given its row. Each item of a list has its own link."""
    is_bar: bool = False
    """Whether to draw the values, which are fractions, as bars."""

    @property
    def kind(self) -> str:
        if self.is_bar or self.number:
            return "bar" if self.is_bar else "number"
        return "period" if self.heading == "Period" else "text"

    def items(self, row: Row) -> list[tuple[str, str | None]]:
        value = row[self.key]
        values = value if isinstance(value, list) else [] if value is None else [value]
        return [(self._text(item), self.link and self.link(row, item)) for item in values]

    def _text(self, value: Any) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return value if isinstance(value, str) else format(value, self.number)


@dataclass(frozen=True)
class Passage:
    published: datetime
    article_id: str
    title: str | None
    section: str | None
    pieces: list[tuple[str, Literal["name", "word", "plain"]]]


@dataclass(frozen=True)
class Panel:
    """One view: a chart, a table or some passages, and the rows that its CSV holds."""

    key: str
    title: str
    note: str
    rows: pa.Table
    columns: Sequence[Column] = ()
    shown: Sequence[Row] | None = None
    """The table's rows, where they are not just `rows`. One with `is_faint` is set in grey."""
    figure: Figure | None = None
    passages: Sequence[Passage] = ()
    folded: bool = False
    """Whether the table starts closed, because the chart says the same."""
    if_empty: str = "There are none."
    links: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def table(self) -> Sequence[Row]:
        return self.rows.to_pylist() if self.shown is None else self.shown

    @property
    def is_wordy(self) -> bool:
        """Whether cells hold lists, which need the page's whole width."""
        return any(isinstance(row[c.key], list) for row in self.table for c in self.columns)


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    kind: Literal["person", "choice", "lines", "text", "hidden"]
    value: str = ""
    options: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Page:
    title: str
    lead: str = ""
    panels: Sequence[Panel] = ()
    form: Sequence[Field] = ()
    notices: Sequence[str] = ()
    links: Mapping[str, str] = field(default_factory=dict)
    status: int = 200


_TEMPLATES = Environment(
    loader=PackageLoader("dpe_spark.explore"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)
