"""Bound a worker's memory, however long the texts of a batch are."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.grouping import runs

_MOST_BYTES = 12 << 20


def bounded_slices(rows: pa.RecordBatch, most: int = _MOST_BYTES) -> Iterator[pa.RecordBatch]:
    """The rows in order, in even slices that exceed `most` bytes of `text` by under one text."""
    return (rows[part] for part in even_slices(pc.binary_length(rows["text"]), most))


def even_slices(sizes: pa.Array | pa.ChunkedArray, most: int) -> Iterator[slice]:
    """As few as keep each one's total from exceeding `most` by more than its last size."""
    ends = np.cumsum(sizes, dtype=np.int64)
    total = int(ends[-1:].sum())
    slice_of = (ends - np.asarray(sizes)) * (total // most + 1) // (total + 1)
    for start, stop in runs(slice_of):
        yield slice(start, stop)
