"""Count the pairs in a stream of term ids, for some of the matrix's rows."""

import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from dpe_spark.count.tables import UNKNOWN
from dpe_spark.count.weighting import Weighting

# Tokens are counted this many at a time, which bounds memory whatever the period's size.
CHUNK_TOKENS = 1 << 23
# Mentions are indexed by stretches of 16 tokens, which keeps the index in cache.
_STRETCH_BITS = 4

_Mentions = tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.uint32]]


class PairCounts:
    """A sparse matrix of counts, in which only the terms in `rows` get a row.

    The positions of each term are gathered first. Its contexts then add up in one dense row that
    stays in the processor's cache, so no pair is ever hashed or sorted.
    """

    def __init__(self, terms: int, weighting: Weighting, rows: NDArray[np.int32]) -> None:
        self.rows = rows
        self.uses = np.zeros(terms, np.int64)
        """Of every term, whether it has a row or not."""
        self.offsets = np.zeros(len(rows) + 1, np.int64)
        self.columns = np.empty(0, np.int32)
        self.counts = np.empty(0, np.int64)
        self._weighting = weighting
        self._waiting: list[NDArray[np.uint32]] = []
        self._waiting_tokens = 0

    def add(self, ids: NDArray[np.int32], offsets: NDArray[np.int64]) -> None:
        """Take whole articles. Call `flush` after the last."""
        self._waiting.append(_spaced(ids, offsets, self._weighting.reach, len(self.uses)))
        self._waiting_tokens += len(self._waiting[-1])
        if self._waiting_tokens >= CHUNK_TOKENS:
            self.flush()

    def flush(self) -> None:
        if not self._waiting:
            return
        stream = np.concatenate(self._waiting)
        self._waiting, self._waiting_tokens = [], 0
        uses, starts, positions = _positions_by_row(stream, self.rows, len(self.uses))
        self.uses += uses
        self.offsets, self.columns, self.counts = _add_contexts(
            stream,
            (self.rows, starts, positions),
            (self.offsets, self.columns, self.counts),
            len(self.uses),
            self._weighting,
        )


@numba.njit(cache=True)
def _spaced(
    ids: NDArray[np.int32], offsets: NDArray[np.int64], window: int, blank: int
) -> NDArray[np.uint32]:
    """Articles a window apart, with one spare id for all that is not counted: no branch later."""
    stream = np.full(len(ids) + window * len(offsets), blank, np.uint32)
    for article in range(len(offsets) - 1):
        shift = window * (article + 1)
        for at in range(offsets[article], offsets[article + 1]):
            stream[at + shift] = blank if ids[at] == UNKNOWN else ids[at]
    return stream


@numba.njit(cache=True)
def _positions_by_row(
    stream: NDArray[np.uint32], rows: NDArray[np.int32], terms: int
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.uint32]]:
    """A counting sort. Gives every term's uses too."""
    uses = np.zeros(terms + 1, np.int64)
    for term in stream:
        uses[term] += 1
    starts = np.zeros(len(rows) + 1, np.int64)
    starts[1:] = np.cumsum(uses[rows])
    # Terms without a row all write to one spare slot at the end.
    cursors, steps = np.full(terms + 1, starts[-1], np.uint32), np.zeros(terms + 1, np.uint32)
    for row, term in enumerate(rows):
        cursors[term], steps[term] = starts[row], 1
    positions = np.empty(starts[-1] + 1, np.uint32)
    for at, term in enumerate(stream):
        positions[cursors[term]] = at
        cursors[term] += steps[term]
    return uses[:terms], starts, positions


@numba.njit(cache=True)
def _add_contexts(
    stream: NDArray[np.uint32],
    by_row: tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.uint32]],
    so_far: tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int64]],
    terms: int,
    weighting: Weighting,
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int64]]:
    (rows, starts, positions), (old_offsets, old_columns, old_counts) = by_row, so_far
    window, extras = weighting.window, weighting.extras
    mentions = _mentions(stream, weighting.people)
    # An upper bound. Pages that are never touched cost nothing.
    contexts = max(2 * window, len(extras) - 1) * np.diff(starts)
    most_cells = np.minimum(np.diff(old_offsets) + contexts, terms).sum()
    offsets = np.zeros_like(old_offsets)
    columns, counts = np.empty(most_cells + 1, np.int32), np.empty(most_cells + 1, np.int64)
    dense = np.zeros(terms + 1, np.int64)
    # A bit for each column in use, so that a short row is read out in order without a full scan.
    in_use, one = np.zeros(terms // 64 + 1, np.uint64), np.uint64(1)
    cells = 0
    for row, term in enumerate(rows):
        if starts[row] == starts[row + 1] and old_offsets[row] == old_offsets[row + 1]:
            offsets[row + 1] = cells
            continue
        for cell in range(old_offsets[row], old_offsets[row + 1]):
            _add(dense, in_use, np.uint32(old_columns[cell]), old_counts[cell])
        own = positions[starts[row] : starts[row + 1]]
        is_long = len(own) * window > terms
        for at in own:
            for distance in range(1, window + 1):
                left, right = stream[np.uint64(at - distance)], stream[np.uint64(at + distance)]
                dense[left] += 1
                dense[right] += 1
                if not is_long:
                    in_use[left >> 6] |= one << np.uint64(left & 63)
                    in_use[right >> 6] |= one << np.uint64(right & 63)
        if weighting.people:
            _add_mentions_near(own, mentions, extras, dense, in_use)
        if term < weighting.people:
            for at in own:
                for place, extra in enumerate(extras):
                    _add(dense, in_use, stream[at - len(extras) // 2 + place], extra)
        dense[terms] = 0
        if is_long:
            in_use[:] = 0
            for column in range(terms):
                columns[cells], counts[cells], dense[column] = column, dense[column], 0
                cells += counts[cells] > 0
        else:
            for block, bits in enumerate(in_use):
                in_use[block] = 0
                while bits:
                    found = block * 64 + np.int64(trailing_zeros(bits))
                    columns[cells], counts[cells], dense[found] = found, dense[found], 0
                    cells += counts[cells] > 0
                    bits &= bits - one
        offsets[row + 1] = cells
    return offsets, columns[:cells], counts[:cells]


@numba.njit(cache=True)
def _mentions(stream: NDArray[np.uint32], people: int) -> _Mentions:
    """Their places in the stream, whose they are, and the first in or after each stretch."""
    places = np.flatnonzero(stream < people).astype(np.uint32)
    firsts = np.zeros((len(stream) >> _STRETCH_BITS) + 2, np.uint32)
    for place in places:
        firsts[(place >> _STRETCH_BITS) + 1] += 1
    return places, stream[places], np.cumsum(firsts).astype(np.uint32)


@numba.njit(cache=True)
def _add_mentions_near(
    positions: NDArray[np.uint32],
    mentions: _Mentions,
    extras: NDArray[np.int64],
    dense: NDArray[np.int64],
    in_use: NDArray[np.uint64],
) -> None:
    """The mirror of what each mention adds to its own row, which keeps the matrix symmetric."""
    places, people, firsts = mentions
    reach = len(extras) // 2
    for at in positions:
        for mention in range(firsts[(at - reach) >> _STRETCH_BITS], len(places)):
            place = at + reach - places[mention]
            if place < 0:
                break
            if place < len(extras):
                _add(dense, in_use, people[mention], extras[place])


@numba.njit(cache=True, inline="always")
def _add(
    dense: NDArray[np.int64], in_use: NDArray[np.uint64], column: np.uint32, count: int
) -> None:
    dense[column] += count
    in_use[column >> 6] |= np.uint64(1) << np.uint64(column & 63)
