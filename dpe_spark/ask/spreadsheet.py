"""CSV in which text stays text when a spreadsheet opens it."""

import csv
import io
from typing import Any

import pyarrow as pa

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def as_csv(rows: pa.Table) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_inert, rows.column_names))
    writer.writerows(map(_inert, row.values()) for row in rows.to_pylist())
    return text.getvalue()


def _inert(value: Any) -> Any:
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
