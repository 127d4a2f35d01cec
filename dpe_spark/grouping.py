"""Group equal rows: as runs in sorted arrays, or by summing a table."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def begins_run(*keys: NDArray[Any]) -> NDArray[np.bool_]:
    """Which rows differ from the row before in any of the keys. The first does."""
    begins = np.ones(len(keys[0]), bool)
    begins[1:] = np.any([key[1:] != key[:-1] for key in keys], axis=0)
    return begins


def run_starts(*keys: NDArray[Any]) -> NDArray[np.intp]:
    """The rows at which a run begins."""
    return np.flatnonzero(begins_run(*keys))


def runs(*keys: NDArray[Any]) -> Iterable[tuple[int, int]]:
    """The start and the stop of each run."""
    return pairwise([*run_starts(*keys).tolist(), len(keys[0])])


def owners(offsets: NDArray[np.integer], places: NDArray[np.integer]) -> NDArray[np.intp]:
    """For each place, the `i` whose run `offsets[i]:offsets[i + 1]` holds it."""
    return np.searchsorted(offsets, places, side="right") - 1


def totals(table: pa.Table, keys: Sequence[str], *columns: str) -> pa.Table:
    """One row for each value of the keys, with the sums of the columns."""
    summed = table.group_by(keys, use_threads=False).aggregate([(c, "sum") for c in columns])
    return summed.rename_columns({f"{column}_sum": column for column in columns})
