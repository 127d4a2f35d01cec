"""Keep sparse matrices on disk, so that only the one in use takes memory."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from scipy.sparse import csr_matrix


@dataclass(frozen=True)
class _Place:
    offset: int
    rows: int
    cells: int


@dataclass(frozen=True)
class _Spilled(Sequence[csr_matrix]):
    file: IO[bytes]
    places: list[_Place]

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, index: Any) -> Any:
        """A matrix is mapped afresh, and its pages leave the process when it is dropped."""
        if isinstance(index, slice):
            return _Spilled(self.file, self.places[index])
        place = self.places[index]
        size = 2 * place.cells + place.rows + 1
        words = np.asarray(np.memmap(self.file, np.int32, "r", place.offset, size))
        values, columns, row_starts = np.split(words, [place.cells, 2 * place.cells])
        # The constructor would copy arrays that are views of a larger one.
        matrix = csr_matrix((place.rows, place.rows), dtype=np.float32)
        matrix.data, matrix.indices, matrix.indptr = values.view(np.float32), columns, row_starts
        return matrix


@contextmanager
def spilled(matrices: Iterable[csr_matrix]) -> Iterator[Sequence[csr_matrix]]:
    """The same square float32 matrices, read-only."""
    # The file has no name, so even a killed run leaves nothing behind.
    with tempfile.TemporaryFile() as file:
        places = [_append(file, matrix) for matrix in matrices]
        file.flush()
        yield _Spilled(file, places)


def _append(file: IO[bytes], matrix: csr_matrix) -> _Place:
    place = _Place(file.tell(), matrix.shape[0], matrix.nnz)
    file.write(matrix.data.data)
    for numbers in (matrix.indices, matrix.indptr):
        file.write(numbers.astype(np.int32, copy=False).data)
    return place
