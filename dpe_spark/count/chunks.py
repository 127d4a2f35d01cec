"""Add up what stands around each use of a term, in as much text as memory holds.

The positions of each term are gathered first. Its contexts then add up in one dense row that stays
in the processor's cache, so no pair is ever hashed or sorted. Large arrays are made outside the
kernels, because NumPy asks for huge pages and Numba does not.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from dpe_spark.count.tables import UNKNOWN

Ids = NDArray[np.int32]
Counts = NDArray[np.int64]
Stream = NDArray[np.uint16 | np.uint32]

# A term's uses lie far apart in memory, so each is asked for this many uses before it is read.
_AHEAD = 16


class Text:
    """Room for so many tokens, which articles fill a gap apart.

    One spare id stands for the gaps and for all else that is not counted, so counting needs no
    branch. Pages that are never filled cost nothing.
    """

    def __init__(self, terms: int, gap: int, room: int) -> None:
        self.uses = np.zeros(terms, np.int64)
        self._room: Stream = np.empty(gap + room, np.uint16 if terms < 1 << 16 else np.uint32)
        self._room[:gap] = terms
        self._gap = self._filled = gap

    @property
    def stream(self) -> Stream:
        return self._room[: self._filled]

    def has_room(self, tokens: int) -> bool:
        return self._filled + tokens <= len(self._room)

    def add(self, ids: Ids, offsets: NDArray[np.int64]) -> None:
        self._filled += _place(ids, offsets, self._gap, self._room[self._filled :], self.uses)


class Chunk:
    """A text, and where in it each wanted term stands."""

    def __init__(self, text: Text, wanted: NDArray[np.integer]) -> None:
        stream, uses = text.stream, text.uses
        self.terms = len(uses)
        is_wanted = np.zeros(self.terms + 1, np.bool_)
        is_wanted[wanted] = True
        self._stream = stream
        self._starts = np.append(0, np.cumsum(uses * is_wanted[:-1]))
        self._positions = np.zeros(self._starts[-1] + _AHEAD, np.uint32)
        # The other terms all write to one spare slot at the end.
        cursors = np.where(is_wanted, self._starts, self._starts[-1]).astype(np.uint32)
        _sort_positions(stream, cursors, is_wanted, self._positions)
        self._cells = np.empty(0, np.int32), np.empty(0, np.int64)

    def contexts(self, rows: Ids, weights: Counts) -> csr_matrix:
        """For each of some wanted terms, the weighted count of every term around its uses.

        `weights` has an entry for each place in a window, and the use is in the middle.
        """
        if len(self._cells[0]) <= (most := len(rows) * self.terms):
            self._cells = np.empty(most + 1, np.int32), np.empty(most + 1, np.int64)
        offsets = _add_contexts(
            self._stream, (self._starts, self._positions), rows, weights, self._cells
        )
        columns, counts = (cells[: offsets[-1]].copy() for cells in self._cells)
        return csr_matrix((counts, columns, offsets), (len(rows), self.terms))


@numba.njit(cache=True)
def _place(ids: Ids, offsets: NDArray[np.int64], gap: int, room: Stream, uses: Counts) -> int:
    blank, filled = len(uses), 0
    for article in range(len(offsets) - 1):
        for term in ids[offsets[article] : offsets[article + 1]]:
            room[np.uint64(filled)] = blank if term == UNKNOWN else term
            uses[np.uint32(max(term, 0))] += term != UNKNOWN
            filled += 1
        room[filled : filled + gap] = blank
        filled += gap
    return filled


@numba.njit(cache=True)
def _sort_positions(
    stream: Stream,
    cursors: NDArray[np.uint32],
    is_wanted: NDArray[np.bool_],
    positions: NDArray[np.uint32],
) -> None:
    """A counting sort."""
    for at, term in enumerate(stream):
        positions[cursors[term]] = at
        cursors[term] += is_wanted[term]


@numba.njit(cache=True)
def _add_contexts(
    stream: Stream,
    index: tuple[NDArray[np.int64], NDArray[np.uint32]],
    rows: Ids,
    weights: Counts,
    cells: tuple[Ids, Counts],
) -> NDArray[np.int64]:
    """Fills in the cells' columns and counts, and gives the offsets between their rows."""
    (starts, positions), (columns, counts) = index, cells
    terms, reach = len(starts) - 1, len(weights) // 2
    offsets, dense = np.zeros(len(rows) + 1, np.int64), np.zeros(terms + 64, np.int64)
    # A bit for each column in use, so that a short row is read out in order without a full scan.
    in_use, one = np.zeros(terms // 64 + 1, np.uint64), np.uint64(1)
    cell = np.uint64(0)
    for row, term in enumerate(rows):
        is_long = (starts[term + 1] - starts[term]) * reach > terms
        for use in range(starts[term], starts[term + 1]):
            _prefetch(stream, positions[use + _AHEAD] - reach)
            _prefetch(stream, positions[use + _AHEAD] + reach)
            first = positions[use] - reach
            for place, weight in enumerate(weights):
                column = stream[np.uint64(first + place)]
                dense[column] += weight
                if not is_long:
                    in_use[column >> 6] |= one << np.uint64(column & 63)
        dense[terms] = 0
        if is_long:
            in_use[:] = ~np.uint64(0)
        for block, bits in enumerate(in_use):
            in_use[block] = 0
            while bits:
                found = np.uint64(block * 64) + trailing_zeros(bits)
                count, dense[found] = dense[found], 0
                columns[cell], counts[cell] = found, count
                cell += np.uint64(count > 0)
                bits &= bits - one
        offsets[row + 1] = cell
    return offsets


@intrinsic
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the cache. An index out of bounds does no harm."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        # For reading, into every level of the cache, as data.
        hints = [cgutils.int32_t(value) for value in (0, 3, 1)]
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(hint.type for hint in hints)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *hints])

    return numba.void(array, index), generate
