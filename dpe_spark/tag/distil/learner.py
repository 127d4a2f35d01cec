"""Back-propagation and Adam for the network. Gradients pass straight through its rounding."""

from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from dpe_spark.tag.fast.layout import Index
from dpe_spark.tag.fast.lexicon import ABSENT, HASH_ROWS
from dpe_spark.tag.fast.network import (
    LARGEST,
    ONE,
    Network,
    Part,
    Rows,
    activate,
    as_columns,
    side_by_side,
)

Floats = NDArray[np.float32]

_WIDTHS = {
    "hashes": 32,
    "word": 128,
    "context": 40,
    "local": 128,
    "message": 32,
    "update": 96,
    "scores": 2,
}
_DROPOUT = {"word": 0.15, "local": 0.15, "update": 0.1}
# Hidden hashes make a name seen once look like one never seen. The shape is always shown.
_HASH_DROPOUT = np.array([0, 0.1, 0.2, 0.3, 0.3, 0.5])
# Rows of the hash table are seldom touched, so they take longer steps.
_HASH_PACE = 5
_WEIGHT_DECAY = 0.05


class Learner(Network):
    """The network with float weights. Each operation notes how to pass a gradient back."""

    def __init__(self, pieces: Rows, random: np.random.Generator) -> None:
        self.learnt = {"hashes": np.zeros((HASH_ROWS, _WIDTHS["hashes"]), np.float32)}
        super().__init__({"pieces": pieces, "hashes": self.learnt["hashes"]})
        self._random = random
        self._masks: dict[float, Floats] = {}
        self._moments: dict[str, tuple[Floats, Floats]] = {}
        self._hash_gradient = np.zeros_like(self.learnt["hashes"])
        self._tape: list[tuple[Rows, Callable[[Floats], None]]] = []
        self._upstream: dict[int, Floats] = {}
        self._gradients: dict[str, Floats] = {}

    def dense(self, name: str, parts: Sequence[Part], floor: int = 0) -> Rows:
        layer, inputs = name.rstrip("0123456789"), side_by_side(parts)
        if f"{name}.matrix" not in self.learnt:
            self._start_layer(name, inputs.shape[1], _WIDTHS[layer])
        matrix, bias = self.learnt[f"{name}.matrix"], self.learnt[f"{name}.bias"][0]
        kept = self._dropout_mask(_DROPOUT.get(layer, 0), inputs.shape)
        inputs *= kept
        rows = np.empty((len(inputs), len(bias)), np.int8)
        activate(inputs @ matrix, np.ones_like(bias), bias, floor, rows)

        def backward(gradient: Floats) -> None:
            _stop_at_limits(gradient, rows, floor)
            self._gradients[f"{name}.matrix"] = inputs.T @ gradient
            self._gradients[f"{name}.bias"] = gradient.sum(axis=0, keepdims=True)
            start = 0
            for table, index in parts:
                columns = slice(start, start + table.shape[1] * as_columns(index).shape[1])
                if id(table) in self._upstream:
                    share = gradient @ matrix[columns].T
                    share *= kept[:, columns]
                    _scatter(share, as_columns(index), self._upstream[id(table)])
                start = columns.stop

        return self._record(rows, backward)

    def summed(self, name: str, index: Index) -> Rows:
        if name not in self.learnt:
            return super().summed(name, index)
        index = np.where(self._random.random(index.shape) < _HASH_DROPOUT, np.int32(ABSENT), index)

        def backward(gradient: Floats) -> None:
            _scatter(np.tile(gradient, index.shape[1]), index, self._hash_gradient)
            self._gradients[name] = self._hash_gradient

        return self._record(super().summed(name, index), backward)

    def maxima(self, rows: Rows, groups: Index) -> Rows:
        maxima = super().maxima(rows, groups)

        def backward(gradient: Floats) -> None:
            self._upstream[id(rows)] += gradient[groups] * (rows == maxima[groups])

        return self._record(maxima, backward)

    def means(self, rows: Rows, groups: Index) -> Rows:
        def backward(gradient: Floats) -> None:
            sizes = np.bincount(groups).astype(np.float32)
            self._upstream[id(rows)] += gradient[groups] / sizes[groups, None]

        return self._record(super().means(rows, groups), backward)

    def gradients(self, of_scores: Floats) -> dict[str, Floats]:
        """Of each learnt array, given that of the scores that were last computed."""
        self._upstream[id(self._tape[-1][0])] += of_scores
        for rows, backward in reversed(self._tape):
            backward(self._upstream[id(rows)])
        self._tape, self._upstream = [], {}
        return self._gradients

    def step(self, of_scores: Floats, rate: float) -> None:
        for name, gradient in self.gradients(of_scores).items():
            values = self.learnt[name]
            if name not in self._moments:
                self._moments[name] = np.zeros_like(values), np.zeros_like(values)
            # Biases and hashes are in the units of activations.
            pace = 1 if name.endswith("matrix") else ONE * (_HASH_PACE if name == "hashes" else 1)
            _adam(values, gradient, *self._moments[name], rate * pace, rate * _WEIGHT_DECAY)

    def finished(self) -> Network:
        """The network with its weights rounded to eight bits."""
        hashes = np.rint(self.learnt["hashes"]).clip(-LARGEST, LARGEST).astype(np.int8)
        parameters: dict[str, NDArray[Any]] = {**self.parameters, "hashes": hashes}
        for name, values in self.learnt.items():
            layer, _, part = name.partition(".")
            if part == "matrix":
                scale = np.abs(values).max(axis=0) / np.float32(LARGEST)
                parameters[name] = np.rint(values / scale).astype(np.int8)
                parameters[f"{layer}.scale"] = scale
            elif part == "bias":
                parameters[name] = values[0].copy()
        return Network(parameters)

    def _record(self, rows: Rows, backward: Callable[[Floats], None]) -> Rows:
        self._tape.append((rows, backward))
        self._upstream[id(rows)] = np.zeros(rows.shape, np.float32)
        return rows

    def _start_layer(self, name: str, inputs: int, width: int) -> None:
        matrix = self._random.normal(0, inputs**-0.5, (inputs, width))
        self.learnt[f"{name}.matrix"] = matrix.astype(np.float32)
        self.learnt[f"{name}.bias"] = np.zeros((1, width), np.float32)

    def _dropout_mask(self, share: float, shape: tuple[int, ...]) -> Floats:
        """A stretch of one long mask, because drawing anew would cost as much as the layer."""
        size = shape[0] * shape[1]
        if len(self._masks.get(share, ())) < 2 * size:
            kept = self._random.random(3 * size, np.float32) >= share
            self._masks[share] = (kept / (1 - share)).astype(np.float32)
        return self._masks[share][self._random.integers(size) :][:size].reshape(shape)


@numba.njit(cache=True)
def _stop_at_limits(gradient: Floats, rows: Rows, floor: int) -> None:
    """A value at a limit may only come back, or its weights would grow without end."""
    for row in range(len(rows)):
        for column in range(rows.shape[1]):
            value, slope = rows[row, column], gradient[row, column]
            too_high = (value == LARGEST) & (slope < 0)
            too_low = (value == floor) & ((slope > 0) | (floor == 0))
            gradient[row, column] = 0 if too_high | too_low else slope


@numba.njit(cache=True)
def _scatter(gradient: Floats, index: Index, target: Floats) -> None:
    width = target.shape[1]
    for row in range(len(index)):
        for slot in range(index.shape[1]):
            if index[row, slot] != ABSENT:
                source, start = numba.uint64(index[row, slot]), slot * width
                for column in range(width):
                    target[source, column] += gradient[row, numba.uint64(start + column)]


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _adam(
    values: Floats, gradient: Floats, mean: Floats, square: Floats, rate: float, decay: float
) -> None:
    """Move the rows that have a gradient, and clear it."""
    pace, kept = np.float32(rate), np.float32(1 - decay)
    for row in range(len(values)):
        size = np.float32(0)
        for column in range(values.shape[1]):
            size += abs(gradient[row, column])
        if size == 0:
            continue
        for column in range(values.shape[1]):
            slope = gradient[row, column]
            gradient[row, column] = 0
            mean[row, column] += np.float32(0.1) * (slope - mean[row, column])
            square[row, column] += np.float32(0.01) * (slope * slope - square[row, column])
            stride = mean[row, column] / (np.sqrt(square[row, column]) + np.float32(1e-8))
            values[row, column] = kept * values[row, column] - pace * stride
