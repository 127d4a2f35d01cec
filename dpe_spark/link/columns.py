"""Work on Arrow columns once for each distinct value, and name strings by stable hashes."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpe_spark.lake.packing import unpack
from dpe_spark.text.hashing import hash_runs

Column: TypeAlias = pa.Array | pa.ChunkedArray


def distinct(column: Column) -> tuple[list[Any], NDArray[np.int32]]:
    """The distinct values, null among them, and each row's place in that list."""
    encoded = _encoded(column)
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def codes(column: Column) -> NDArray[np.int32]:
    """Numbers that are equal where the values are, in order of first use."""
    return _encoded(column).indices.to_numpy()


def _encoded(column: Column) -> pa.DictionaryArray:
    whole = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    return pc.dictionary_encode(whole, null_encoding="encode")


def mapped(column: Column, function: Callable[[Any], Any], kind: pa.DataType) -> pa.Array:
    values, places = distinct(column)
    return pa.array([function(value) for value in values], kind).take(places)


def where(column: Column, test: Callable[[Any], bool]) -> NDArray[np.bool_]:
    values, places = distinct(column)
    return np.array([test(value) for value in values], bool)[places]


def among(column: Column, values: Sequence[str]) -> NDArray[np.bool_]:
    return np.asarray(pc.is_in(column, pa.array(values, pa.string())))


def with_columns(table: pa.Table, **columns: Any) -> pa.Table:
    """Add or replace columns."""
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | columns)


def total_for(keys: Any, table: pa.Table, key: str, column: str) -> NDArray[np.int64]:
    """The sum of a column over the table's rows with each of the keys."""
    asked = _encoded(keys if isinstance(keys, Column) else pa.array(keys))
    # Rows with any other key add up in a spare last place.
    found = pc.index_in(table[key], asked.dictionary).fill_null(len(asked.dictionary))
    sums = np.bincount(found, table[column], len(asked.dictionary) + 1)
    return sums.astype(np.int64)[asked.indices]


def places(articles: pa.Table, rows: pa.Table) -> NDArray[np.int32]:
    """Where each row's article is in `articles`."""
    return np.asarray(pc.index_in(rows["article"], articles["article"].combine_chunks()))


def replaced(table: pa.Table, rows: NDArray[np.bool_], **columns: Any) -> pa.Table:
    """Give some rows new values in columns of strings."""
    mask = pa.array(rows)
    changed = {name: pc.if_else(mask, _strings(new), table[name]) for name, new in columns.items()}
    return with_columns(table, **changed)


def _strings(value: Column | str | None) -> Column | pa.Scalar:
    return value if isinstance(value, Column) else pa.scalar(value, pa.string())


def hashes(strings: Column | Sequence[str]) -> NDArray[np.uint64]:
    """64 bits for each string, the same in every process."""
    column = strings if isinstance(strings, Column) else pa.array(strings, pa.string())
    return hash_runs(*unpack(column, np.uint8))
