"""Bound a worker's memory, however long the texts of a batch are."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_MOST_BYTES = 12 << 20


def bounded_slices(rows: pa.RecordBatch, most: int = _MOST_BYTES) -> Iterator[pa.RecordBatch]:
    """The rows in order, in even slices that exceed `most` bytes of `text` by under one text."""
    sizes = pc.binary_length(rows["text"]).to_numpy().astype(np.int64)
    total = int(sizes.sum())
    slice_of = (np.cumsum(sizes) - sizes) * (total // most + 1) // (total + 1)
    for start, stop in pairwise([*np.flatnonzero(np.diff(slice_of, prepend=-1)), len(rows)]):
        yield rows.slice(start, stop - start)
