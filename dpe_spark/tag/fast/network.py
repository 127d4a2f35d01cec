"""The network that scores each candidate.

Every activation and every stored weight is an 8-bit integer, so each sum in a matrix product is
exact in float32. BLAS may then add in any order: no batch, thread count or processor moves a tag.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from dpe_spark.tag.fast.layout import Index, Layout
from dpe_spark.tag.fast.lexicon import ABSENT, Words

Rows = NDArray[np.int8]
Part = tuple[Rows, Index]
"""A table, and for each output row the rows of it to read. ABSENT reads as zeros."""
Parameters = Mapping[str, NDArray[Any]]

ONE = 16
"""The integer that stands for 1.0."""
LARGEST = 127
# The columns of the scores, which are log odds.
IS_NAME, BEGINS_NAME = 0, 1

_ROUNDS = 2
_GAP_CODES = ONE * np.eye(3, 8, dtype=np.int8)
# Rows multiplied at a time, so that they stay in the processor's cache.
_BLOCK = 384


class Network:
    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters

    def scores(self, words: Words, layout: Layout) -> Rows:
        pieces, table = words.pieces[layout.words], self.parameters["pieces"]
        word = self.dense(
            "word",
            [
                (table, np.stack([pieces[:, 0], words.lower_piece[layout.words]], axis=1)),
                _whole(self.summed("pieces", pieces[:, 1:])),
                _whole(self.summed("hashes", words.hashes[layout.words])),
            ],
        )
        context = self.dense("context", [_whole(word)], floor=-LARGEST)
        state = self.dense(
            "local", [(word, layout.own), (context, layout.window), (_GAP_CODES, layout.gaps)]
        )
        # "David Kato said" tells a later "Kato" what it is, which then tells its own neighbours.
        for turn in range(_ROUNDS):
            message = self.dense(f"message{turn}", [_whole(state)])
            heard = [
                (message, layout.neighbours),
                (self.maxima(message, layout.runs), layout.runs),
                (self.maxima(message, layout.echoes), layout.echoes),
                (self.means(message, layout.echoes), layout.echoes),
                (self.means(message, layout.texts), layout.texts),
            ]
            state = self.dense(f"update{turn}", [_whole(state), *heard])
        return self.dense("scores", [_whole(state)], floor=-LARGEST)

    def dense(self, name: str, parts: Sequence[Part], floor: int = 0) -> Rows:
        """A layer on the parts, side by side. With the floor at zero it is a ReLU."""
        matrix = self.parameters[f"{name}.matrix"].astype(np.float32)
        scale, bias = self.parameters[f"{name}.scale"], self.parameters[f"{name}.bias"]
        rows = np.empty((len(parts[0][1]), len(bias)), np.int8)
        for start in range(0, len(rows), _BLOCK):
            block = slice(start, start + _BLOCK)
            inputs = side_by_side([(table, index[block]) for table, index in parts])
            activate(inputs @ matrix, scale, bias, floor, rows[block])
        return rows

    def summed(self, name: str, index: Index) -> Rows:
        return _summed(self.parameters[name], np.ascontiguousarray(index))

    def maxima(self, rows: Rows, groups: Index) -> Rows:
        return _maxima(rows, groups, groups.max(initial=0) + 1)

    def means(self, rows: Rows, groups: Index) -> Rows:
        return _means(rows, groups, np.bincount(groups))


def _whole(table: Rows) -> Part:
    return table, np.arange(len(table), dtype=np.int32)


def as_columns(index: Index) -> Index:
    return index[:, None] if index.ndim == 1 else index


def side_by_side(parts: Sequence[Part]) -> NDArray[np.float32]:
    # Widths are multiples of eight, so rows are copied eight values at a time.
    packed = [(table.view(np.int64), as_columns(index)) for table, index in parts]
    widths = [table.shape[1] * index.shape[1] for table, index in packed]
    inputs, column = np.zeros((len(parts[0][1]), sum(widths)), np.int64), 0
    for (table, index), width in zip(packed, widths, strict=True):
        _copy(table, index, inputs, column)
        column += width
    return inputs.view(np.int8).astype(np.float32)


@numba.njit(cache=True)
def _copy(table: NDArray[np.int64], index: Index, target: NDArray[np.int64], column: int) -> None:
    width = table.shape[1]
    for row in range(len(index)):
        for slot in range(index.shape[1]):
            if index[row, slot] != ABSENT:
                source, start = numba.uint64(index[row, slot]), column + slot * width
                for place in range(width):
                    target[row, numba.uint64(start + place)] = table[source, place]


@numba.njit(cache=True)
def activate(
    sums: NDArray[np.float32],
    scale: NDArray[np.float32],
    bias: NDArray[np.float32],
    floor: int,
    rows: Rows,
) -> None:
    low, high = np.float32(floor), np.float32(LARGEST)
    for row in range(len(sums)):
        for column in range(len(bias)):
            value = np.rint(sums[row, column] * scale[column] + bias[column])
            rows[row, column] = np.int32(min(max(value, low), high))


@numba.njit(cache=True)
def _summed(table: NDArray[Any], index: Index) -> Rows:
    rows = np.empty((len(index), table.shape[1]), np.int8)
    total, limit = np.empty(table.shape[1], np.float32), np.float32(LARGEST)
    for row in range(len(index)):
        total[:] = 0
        for source in index[row]:
            if source != ABSENT:
                for column in range(len(total)):
                    total[column] += np.float32(table[numba.uint64(source), column])
        for column in range(len(total)):
            rows[row, column] = np.int32(min(max(np.rint(total[column]), -limit), limit))
    return rows


@numba.njit(cache=True)
def _maxima(rows: Rows, groups: Index, count: int) -> Rows:
    maxima = np.zeros((count, rows.shape[1]), np.int8)
    for row in range(len(rows)):
        group = numba.uint64(groups[row])
        for column in range(rows.shape[1]):
            maxima[group, column] = max(maxima[group, column], rows[row, column])
    return maxima


@numba.njit(cache=True, error_model="numpy")
def _means(rows: Rows, groups: Index, sizes: NDArray[np.int64]) -> Rows:
    sums = np.zeros((len(sizes), rows.shape[1]), np.int32)
    for row in range(len(rows)):
        group = numba.uint64(groups[row])
        for column in range(rows.shape[1]):
            sums[group, column] += rows[row, column]
    means = np.empty(sums.shape, np.int8)
    for group in range(len(sizes)):
        size = np.float32(max(sizes[group], 1))
        for column in range(rows.shape[1]):
            means[group, column] = np.int32(np.rint(np.float32(sums[group, column]) / size))
    return means
