"""Scan a large table one row group at a time, on every core, reading as few columns as will do."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq
from numpy.typing import NDArray

from dpe_spark.grouping import totals

Item = TypeVar("Item")
Result = TypeVar("Result")
Places = NDArray[np.intp]

EVERY_ROW = pc.scalar(True)
# A read of less than this is mostly Python's overhead, which threads cannot share.
_LEAST_BYTES = 2 << 20
# They last, because Arrow reuses the memory that a thread has freed, and new memory is slow.
_THREADS = ThreadPoolExecutor(pa.cpu_count())


@dataclass(frozen=True)
class RowGroup:
    """One of a file's row groups, or several small ones that are read together."""

    file: ds.ParquetFileFragment
    numbers: list[int]
    schema: pa.Schema

    @property
    def key(self) -> tuple[str, int]:
        return self.file.path, self.numbers[0]

    def read(self, *columns: str, encoded: bool = False) -> pa.Table:
        """With `encoded`, strings stay as Parquet's dictionaries, which are quicker to count."""
        with self._opened(columns if encoded else ()) as file:
            rows = file.read_row_groups(self.numbers, columns, use_threads=False)
        return self._conformed(rows, columns)

    def take(self, places: Places, *columns: str) -> pa.Table:
        """The rows at some places, which must be rising. Nothing after the last is decoded."""
        needed = places[-1] + 1
        with closing(self.batches(needed, *columns)) as batches:
            rows = pa.table(next(batches))
            while len(rows) < needed:
                rows = pa.concat_tables([rows, pa.table(next(batches))])
        return self._conformed(rows, columns).take(places)

    def batches(self, size: int, *columns: str) -> Generator[pa.RecordBatch, None, None]:
        """So many rows at a time, or fewer, with the types that the file gives them."""
        with self._opened() as file:
            yield from file.iter_batches(size, self.numbers, columns, use_threads=False)

    def may_hold(self, column: str, values: Sequence[str]) -> bool:
        """Whether any of the strings is within the column's statistics."""
        metadata = self.file.metadata
        place = metadata.schema.names.index(column)
        return any(
            not (known and known.has_min_max) or known.min_raw <= value.encode() <= known.max_raw
            for known in (metadata.row_group(n).column(place).statistics for n in self.numbers)
            for value in values
        )

    def _opened(self, encoded: Sequence[str] = ()) -> pq.ParquetFile:
        # From a disk, a page at a time stays in the cache. An object store wants few requests.
        is_local = self.file.filesystem.type_name == "local"
        return pq.ParquetFile(
            self.file.path,
            filesystem=self.file.filesystem,
            metadata=self.file.metadata,
            read_dictionary=encoded or None,
            buffer_size=1 << 16 if is_local else 0,
            pre_buffer=not is_local,
        )

    def _conformed(self, rows: pa.Table, columns: Sequence[str]) -> pa.Table:
        """Spark and deltalake write the same columns with slightly different types."""
        arrays = [
            rows[c]
            if pa.types.is_dictionary(rows[c].type)
            else rows[c].cast(self.schema.field(c).type)
            for c in columns
        ]
        return pa.Table.from_arrays(arrays, list(columns))


def scan(
    dataset: ds.Dataset, work: Callable[[RowGroup], Result], where: pc.Expression = EVERY_ROW
) -> list[Result]:
    """What `work` makes of each row group whose statistics do not rule out `where`, in order."""

    def row_groups(file: ds.ParquetFileFragment) -> list[RowGroup]:
        found: list[RowGroup] = []
        size = _LEAST_BYTES
        for group in file.subset(where, dataset.schema).row_groups:
            if size >= _LEAST_BYTES:
                found.append(RowGroup(file, [], dataset.schema))
                size = 0
            found[-1].numbers.append(group.id)
            size += group.total_byte_size
        return found

    return in_threads(work, chain(*in_threads(row_groups, dataset.get_fragments())))


def stream(
    dataset: ds.Dataset, size: int, columns: Sequence[str], where: pc.Expression
) -> Iterator[pa.RecordBatch]:
    """The rows that `scan` would read, in small batches and in this thread."""
    for file in dataset.get_fragments():
        if numbers := [group.id for group in file.subset(where, dataset.schema).row_groups]:
            yield from RowGroup(file, numbers, dataset.schema).batches(size, *columns)


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`work` must not itself wait for these threads."""
    return list(_THREADS.map(work, items))


def find(
    dataset: ds.Dataset,
    matching: Callable[[RowGroup], Places],
    columns: Sequence[str],
    where: pc.Expression = EVERY_ROW,
) -> pa.Table:
    """The rows at the places that `matching` gives. Where it gives none, no more is read."""
    nothing = dataset.schema.empty_table().select(columns)

    def found(group: RowGroup) -> pa.Table:
        places = matching(group)
        return group.take(places, *columns) if len(places) else nothing

    return pa.concat_tables([nothing, *filter(len, scan(dataset, found, where))])


def holding(column: str, values: Sequence[str]) -> Callable[[RowGroup], Places]:
    """For `find`: the rows that have one of these strings."""
    wanted = pa.array(values, pa.string())

    def matching(group: RowGroup) -> Places:
        if not group.may_hold(column, values):
            return np.empty(0, np.intp)
        return np.flatnonzero(pc.is_in(group.read(column)[column], wanted))

    return matching


def counts(rows: pa.Table) -> pa.Table:
    """Each distinct row, decoded, with its `count`."""
    groups = rows.unify_dictionaries().group_by(rows.column_names, use_threads=False)
    counted = groups.aggregate([([], "count_all")]).rename_columns({"count_all": "count"})
    plain = {field.name: getattr(field.type, "value_type", field.type) for field in counted.schema}
    return counted.cast(pa.schema(plain))


def summed(counted: pa.Table, *keys: str) -> pa.Table:
    """The total `count` for each value of the keys, in their order."""
    return totals(counted, keys, "count").sort_by([(key, "ascending") for key in keys])
