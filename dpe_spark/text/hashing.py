"""A 64-bit hash that compiled code can call, and that is the same in every process.

Stored readings hold these hashes, so a lake relies on their never changing.
"""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@numba.njit(cache=True, inline="always")
def hash_run(values: NDArray[Any], start: int, stop: int) -> np.uint64:
    """A hash of the unsigned integers `values[start:stop]`."""
    state = np.uint64(0xCBF29CE484222325)
    for at in range(start, stop):
        state = (state ^ values[numba.uint64(at)]) * MULTIPLIER
        state ^= state >> np.uint64(32)
    return state


@numba.njit(cache=True)
def hash_runs(values: NDArray[Any], offsets: NDArray[np.int64]) -> NDArray[np.uint64]:
    """A hash of each `values[offsets[i]:offsets[i + 1]]`."""
    hashes = np.empty(len(offsets) - 1, np.uint64)
    for run in range(len(hashes)):
        hashes[run] = hash_run(values, offsets[run], offsets[run + 1])
    return hashes
