"""Find the runs of equal rows in sorted arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def begins_run(*keys: NDArray[Any]) -> NDArray[np.bool_]:
    """Which rows differ from the row before in any of the keys. The first does."""
    begins = np.ones(len(keys[0]), bool)
    begins[1:] = np.any([key[1:] != key[:-1] for key in keys], axis=0)
    return begins


def run_starts(*keys: NDArray[Any]) -> NDArray[np.intp]:
    """The rows at which a run begins."""
    return np.flatnonzero(begins_run(*keys))
