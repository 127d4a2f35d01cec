"""Scale vectors to unit length, so that their products are cosines."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Float = TypeVar("Float", np.float32, np.float64)


def unit_length(vectors: NDArray[Float]) -> NDArray[Float]:
    return vectors / lengths(vectors)[..., None]


def lengths(vectors: NDArray[Float]) -> NDArray[Float]:
    """A zero vector counts as 1, so that it stays zero and is like nothing."""
    found: Any = np.sqrt(np.vecdot(vectors, vectors))
    return found + (found == 0)
