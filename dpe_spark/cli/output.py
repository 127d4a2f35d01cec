"""Print a result as a table, JSON or CSV. Notes go to standard error, so that output parses."""

from __future__ import annotations

import re
import sys
from typing import TYPE_CHECKING, Any

from dpe_spark.cli.app import Format

if TYPE_CHECKING:
    import pyarrow as pa

# A terminal would obey these.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


def show(rows: pa.Table, form: Format, title: str | None = None) -> None:
    if form is Format.JSON:
        show_json(rows.to_pylist())
    elif form is Format.CSV:
        from dpe_spark.ask.spreadsheet import as_csv

        sys.stdout.write(as_csv(rows))
    else:
        _show_table(rows, title)


def show_json(value: Any) -> None:
    import orjson

    print(orjson.dumps(value, option=orjson.OPT_INDENT_2).decode())


def note(message: str) -> None:
    print(_printable(message), file=sys.stderr)


def _show_table(rows: pa.Table, title: str | None) -> None:
    import pyarrow as pa
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in rows.schema:
        is_number = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
        table.add_column(column.name, justify="right" if is_number else "left", overflow="fold")
    for row in rows.to_pylist():
        table.add_row(*map(readable, row.values()))
    width = None if sys.stdout.isatty() else 200
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    if title:
        console.print(_printable(title), style="bold")
    console.print(table, "")


def readable(value: Any, float_format: str = "") -> str:
    """A value as a table shows it."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return format(value, float_format or (".1e" if 0 < abs(value) < 0.001 else ",.3f"))
        case list():
            return ", ".join(readable(item, float_format) for item in value)
        case dict():
            return "; ".join(f"{key}: {readable(v, float_format)}" for key, v in value.items())
    return _printable(str(value))


def _printable(text: str) -> str:
    return _CONTROL_CHARACTERS.sub(" ", text)
