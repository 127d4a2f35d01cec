"""Multiply rows of a sparse matrix by a dense one, with the sums held in vector registers."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

Floats = NDArray[np.float32]

_LINE = 16  # floats in a cache line
_PANEL = 4 * _LINE  # fits the registers of AVX2 and NEON too


def padded_zeros(*shape: int) -> Floats:
    """Zeros whose rows are widened to whole cache lines, and start on one."""
    padded = (*shape[:-1], -(-shape[-1] // _LINE) * _LINE)
    size = int(np.prod(padded))
    memory = np.zeros(size + _LINE, np.float32)
    skip = -memory.ctypes.data // memory.itemsize % _LINE
    return memory[skip : skip + size].reshape(padded)


def multiply(matrix: csr_matrix, rows: slice, dense: Floats) -> Floats:
    """`matrix[rows] @ dense`, for a `dense` that is shaped by `padded_zeros`. Frees the GIL."""
    if dense.shape[1] % _LINE or len(dense) != matrix.shape[1]:
        raise ValueError(f"cannot multiply {matrix.shape} by {dense.shape}")
    bounds = matrix.indptr[rows.start : rows.stop + 1]
    return _multiply(bounds, matrix.indices, matrix.data, dense)


@numba.njit(cache=True, nogil=True)
def _multiply(
    bounds: NDArray[np.integer], columns: NDArray[np.integer], values: Floats, dense: Floats
) -> Floats:
    width = dense.shape[1]
    product = np.empty((len(bounds) - 1, width), np.float32)
    in_panels = width - width % _PANEL
    for row in range(len(product)):
        cells = slice(bounds[row], bounds[row + 1])
        for at in range(0, in_panels, _PANEL):
            _sum_rows(_PANEL, columns[cells], values[cells], dense, at, product[row])
        for at in range(in_panels, width, _LINE):
            _sum_rows(_LINE, columns[cells], values[cells], dense, at, product[row])
    return product


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def inner(left: Floats, right: Floats) -> float:
    """The sum of the products of two arrays' cells, in float64."""
    left, right, total = left.ravel(), right.ravel(), 0.0
    for n in range(len(left)):
        total += np.float64(left[n]) * right[n]
    return total


def _typed_sum(_: Any, lanes: Any, picks: Any, weights: Any, dense: Any, at: Any, out: Any) -> Any:
    """`out[at:at + lanes] = weights @ dense[picks, at:at + lanes]`.

    Written as LLVM vectors, because a compiled loop would store and reload the sum for each cell.
    """
    vector = ir.VectorType(ir.FloatType(), lanes.literal_value)
    first_lane = ir.Constant(ir.VectorType(ir.IntType(32), vector.count), None)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        picks, weights, dense, out = (
            context.make_array(signature.args[n])(context, builder, arguments[n])
            for n in (1, 2, 3, 5)
        )
        at, width = arguments[4], builder.extract_value(dense.shape, 1)

        def lanes_from(array: Any, index: Any) -> Any:
            return builder.bitcast(builder.gep(array.data, [index]), vector.as_pointer())

        total = cgutils.alloca_once_value(builder, ir.Constant(vector, None))
        with cgutils.for_range(builder, picks.nitems) as cell:
            pick = builder.sext(builder.load(builder.gep(picks.data, [cell.index])), width.type)
            row = builder.load(
                lanes_from(dense, builder.add(builder.mul(pick, width), at)), align=4
            )
            weight = builder.load(builder.gep(weights.data, [cell.index]))
            spread = builder.insert_element(ir.Constant(vector, None), weight, ir.IntType(32)(0))
            spread = builder.shuffle_vector(spread, spread, first_lane)
            term = builder.fmul(spread, row, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
        builder.store(builder.load(total), lanes_from(out, at), align=4)

    return numba.void(lanes, picks, weights, dense, at, out), generate


_sum_rows: Any = intrinsic(prefer_literal=True)(_typed_sum)
