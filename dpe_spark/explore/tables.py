"""Make and sum the small tables that pages show."""

from collections import Counter
from typing import Any

import pyarrow as pa


def table_of(rows: list[tuple[Any, ...]], **types: pa.DataType) -> pa.Table:
    """A table that has its columns even when it has no rows."""
    return pa.Table.from_pylist([dict(zip(types, r, strict=True)) for r in rows], pa.schema(types))


def articles_by(rows: pa.Table, column: str) -> Counter[str]:
    """From `Corpus.articles`: the total for each period, or for each section."""
    totals = Counter[str]()
    for row in rows.to_pylist():
        totals[row[column]] += row["articles"]
    return totals
