"""Count the pairs in a stream of term ids, for some of the matrix's rows."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, vstack

from dpe_spark.count.chunks import Chunk, Ids, Text
from dpe_spark.count.weighting import Weighting

# Tokens are counted this many at a time, which bounds memory whatever the period's size.
CHUNK_TOKENS = 110_000_000
# Rows are counted this many at a time, so a period of one chunk never holds all its counts.
BLOCK_ROWS = 64


class PairCounts:
    """A sparse matrix of counts, in which only the terms in `rows`, which rise, get a row."""

    def __init__(self, terms: int, weighting: Weighting, rows: Ids) -> None:
        self._rows, self._weighting = rows, weighting
        self._earlier_uses = np.zeros(terms, np.int64)
        self._earlier: dict[int, csr_matrix] = {}
        """The counts of the earlier chunks, by each block's first row."""
        self._text = Text(terms, weighting.reach, CHUNK_TOKENS)

    @property
    def uses(self) -> NDArray[np.int64]:
        """Of every term, whether it has a row or not."""
        return self._earlier_uses + self._text.uses

    def add(self, ids: Ids, offsets: NDArray[np.int64]) -> None:
        """Take whole articles."""
        gap = self._weighting.reach
        tokens = len(ids) + gap * (len(offsets) - 1)
        if not self._text.has_room(tokens):
            self._earlier = {first: _narrowed(counts) for first, counts in self._totals()}
            self._earlier_uses = self.uses
            self._text = Text(len(self._earlier_uses), gap, max(tokens, CHUNK_TOKENS))
        self._text.add(ids, offsets)

    def finish(self) -> Iterator[tuple[Ids, csr_matrix]]:
        """A few of `rows` at a time, and their int64 counts, with the columns rising."""
        for first, counts in self._totals():
            yield self._rows[first : first + BLOCK_ROWS], counts

    def _totals(self) -> Iterator[tuple[int, csr_matrix]]:
        people, window = self._weighting.people, self._weighting.window
        chunk = Chunk(self._text, np.union1d(self._rows, np.arange(people)))
        mirror = self._mirror(chunk) if people else None
        plain = (np.arange(-window, window + 1) != 0).astype(np.int64)
        for first in range(0, len(self._rows), BLOCK_ROWS):
            rows = self._rows[first : first + BLOCK_ROWS]
            counts = chunk.contexts(rows, plain)
            if rows[0] < people:
                own = chunk.contexts(rows[rows < people], self._weighting.extras)
                own.resize(counts.shape)
                counts += own
            if mirror is not None:
                counts += mirror[first : first + BLOCK_ROWS]
            if first in self._earlier:
                counts += self._earlier.pop(first)
            yield first, counts

    def _mirror(self, chunk: Chunk) -> csr_matrix:
        """The mirror of what mentions add to people's rows, which keeps the matrix symmetric."""
        people = np.arange(self._weighting.people, dtype=np.int32)
        by_person = vstack(
            [
                _narrowed(chunk.contexts(some, self._weighting.extras))[:, self._rows]
                for some in np.split(people, people[BLOCK_ROWS::BLOCK_ROWS])
            ]
        )
        mirror = by_person.T.tocsr()
        mirror.resize(len(self._rows), chunk.terms)
        return mirror


def _narrowed(counts: csr_matrix) -> csr_matrix:
    """In the fewest bytes. The type is signed, so that a sum with int64 counts stays int64."""
    narrow = counts.data.astype(np.min_scalar_type(-1 - counts.data.max(initial=0)))
    return csr_matrix((narrow, counts.indices.copy(), counts.indptr), counts.shape)
