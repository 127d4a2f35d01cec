"""Small sparse matrices over the vocabulary.

There is one for every person and period, so SciPy's checks and anything as long as the vocabulary
would cost more than the arithmetic.
"""

from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ids = NDArray[np.int32]
Offsets = NDArray[np.int64]
# Row `i` has the indexes and values at `offsets[i]:offsets[i + 1]`.
Cells = tuple[Offsets, Ids, Floats]


@dataclass(frozen=True)
class Vectors:
    """A row for each article or story. A row holds a term once at most, in no order."""

    cells: Cells
    width: int

    def __len__(self) -> int:
        return len(self.cells[0]) - 1

    def between(self, start: int, stop: int) -> "Vectors":
        offsets, terms, values = self.cells
        own = slice(offsets[start], offsets[stop])
        return Vectors((offsets[start : stop + 1] - own.start, terms[own], values[own]), self.width)

    def followed_by(self, other: "Vectors") -> "Vectors":
        (offsets, terms, values), (more_offsets, more_terms, more_values) = self.cells, other.cells
        offsets = np.concatenate([offsets[:-1], more_offsets + offsets[-1]])
        cells = offsets, np.concatenate([terms, more_terms]), np.concatenate([values, more_values])
        return Vectors(cells, self.width)

    def means(self, bounds: Offsets) -> "Vectors":
        """The mean of each run of rows, from one bound to the next."""
        offsets, terms, values = self.cells
        return Vectors(
            _means(offsets[bounds], terms, values, np.diff(bounds), self.width), self.width
        )

    def weighted_sum(self, weights: Floats) -> Floats:
        offsets, terms, values = self.cells
        weighted = values * np.repeat(weights, np.diff(offsets))
        return np.bincount(terms, weighted, self.width).astype(float, copy=False)

    def times(self, matrix: NDArray[np.float32]) -> NDArray[np.float32]:
        return _times(self.cells, matrix)

    def by_term(self) -> tuple[Ids, Cells]:
        """The terms in use, and for each the rows that use it, rising, with their values."""
        return _by_term(self.cells, self.width)


@numba.njit(cache=True)
def largest(values: Floats, terms: Ids, count: int, floor: float) -> NDArray[np.intp]:
    """The places of the largest values above a floor, in order. The lower term wins a tie."""
    best, found = np.empty(count + 1, np.intp), 0
    for place, value in enumerate(values):
        if value <= floor:
            continue
        rank = found
        while rank and (value, terms[best[rank - 1]]) > (values[best[rank - 1]], terms[place]):
            best[rank] = best[rank - 1]
            rank -= 1
        best[rank], found = place, min(found + 1, count)
    return best[:found]


@numba.njit(cache=True)
def _means(offsets: Offsets, terms: Ids, values: Floats, sizes: Offsets, width: int) -> Cells:
    ends, kept = np.zeros_like(offsets), np.empty(len(terms) + 1, np.int32)
    means, sums, cell = np.empty(len(terms)), np.zeros(width), 0
    for run, size in enumerate(sizes):
        for at in range(offsets[run], offsets[run + 1]):
            cell = accumulate(sums, kept, cell, terms[at], values[at] / size)
        for at in range(ends[run], cell):
            means[at], sums[kept[at]] = sums[kept[at]], 0
        ends[run + 1] = cell
    return ends, kept[:cell], means[:cell]


@numba.njit(cache=True, inline="always")
def accumulate(sums: Floats, listed: Ids, count: int, term: int, value: float) -> int:
    """Add a value, never negative, to a dense row, and list the term if it is new to the row.

    Gives the list's new length. A branch would be guessed wrongly too often.
    """
    listed[count] = term
    count += (sums[term] == 0) & (value > 0)
    sums[term] += value
    return count


@numba.njit(cache=True)
def _times(cells: Cells, matrix: NDArray[np.float32]) -> NDArray[np.float32]:
    offsets, terms, values = cells
    product = np.zeros((len(offsets) - 1, matrix.shape[1]), np.float32)
    for row in range(len(product)):
        for at in range(offsets[row], offsets[row + 1]):
            value, term = np.float32(values[at]), terms[at]
            for column in range(matrix.shape[1]):
                product[row, column] += value * matrix[term, column]
    return product


@numba.njit(cache=True)
def _by_term(cells: Cells, width: int) -> tuple[Ids, Cells]:
    """A counting sort."""
    offsets, terms, values = cells
    cursors, used, count = np.zeros(width, np.int32), np.empty(len(terms) + 1, np.int32), 0
    for term in terms:
        used[count] = term
        count += cursors[term] == 0
        cursors[term] += 1
    starts = np.zeros(count + 1, np.int64)
    for place, term in enumerate(used[:count]):
        starts[place + 1], cursors[term] = starts[place] + cursors[term], starts[place]
    rows, moved = np.empty_like(terms), np.empty_like(values)
    for row in range(len(offsets) - 1):
        for at in range(offsets[row], offsets[row + 1]):
            to = cursors[terms[at]]
            rows[to], moved[to], cursors[terms[at]] = row, values[at], to + 1
    return used[:count], (starts, rows, moved)
