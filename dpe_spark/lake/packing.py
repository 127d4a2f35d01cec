"""Binary columns as NumPy arrays and back, without a copy."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray


def pack(values: NDArray[Any], offsets: NDArray[np.integer]) -> pa.Array:
    """A binary array whose row `i` holds `values[offsets[i]:offsets[i + 1]]`."""
    byte_offsets = offsets.astype(np.int64) * values.itemsize
    buffers = [None, pa.py_buffer(byte_offsets), pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)


def unpack(
    column: pa.Array | pa.ChunkedArray, dtype: DTypeLike
) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """The inverse of `pack`: all rows' values, and the offsets between rows."""
    column = column.cast(pa.large_binary())
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    _, offsets_buffer, bytes_buffer = column.buffers()
    offsets = np.frombuffer(offsets_buffer, np.int64)[column.offset :][: len(column) + 1]
    data = np.frombuffer(bytes_buffer or b"", np.uint8)[offsets[0] : offsets[-1]]
    return data.view(dtype), (offsets - offsets[0]) // np.dtype(dtype).itemsize
