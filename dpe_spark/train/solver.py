"""Minimise the DW2V objective by exact steps on one period's U or V at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from dpe_spark.train.blocks import Blocks
from dpe_spark.train.product import Floats, inner, multiply

Doubles = NDArray[np.float64]
U, V = 0, 1


class Weights(NamedTuple):
    lambda_: float
    gamma: float
    tau: float


@dataclass
class Solver:
    matrices: Sequence[csr_matrix]
    period_numbers: Sequence[int]
    weights: Weights
    factors: Floats
    """By period, side (U or V), term and column. Improved in place; padding stays zero."""
    blocks: Blocks

    def epoch(self, random: np.random.Generator) -> float:
        """Step through the periods in a random order. Gives the objective."""
        total = 0.0
        for period in random.permutation(len(self.factors)).tolist():
            self.step(period, U)
            agreement = self.step(period, V)
            # |Y - UV'|^2, expanded so that UV' is never formed.
            total += self._squares[period] - 2 * agreement + np.vdot(*self._grams[period])
            total += self.weights.lambda_ * sum(map(np.trace, self._grams[period]))
        return float(total + sum(self.blocks.map(self._pulls, self._terms))) / 2

    def step(self, period: int, side: int) -> float:
        """Solve for one side with all else held. Gives the sum of Y * UV' afterwards."""
        matrix = self.matrices[period]
        solved, held = self.factors[period, side], self.factors[period, 1 - side]
        neighbours = [
            (self._ties[min(period, other)], self.factors[other, side])
            for other in (period - 1, period + 1)
            if 0 <= other < len(self.factors)
        ]
        diagonal = self.weights.gamma + self.weights.lambda_ + sum(tau for tau, _ in neighbours)
        # Rounding can leave an eigenvalue of the Gram matrix below zero, and even below -lambda.
        eigenvalues, basis = np.linalg.eigh(self._grams[period][1 - side])
        inverse = (basis / (eigenvalues.clip(0) + diagonal) @ basis.T).astype(np.float32)

        def solve(rows: slice) -> tuple[Floats, float]:
            product = multiply(matrix, rows, held)
            target = product + np.float32(self.weights.gamma) * held[rows]
            for tau, neighbour in neighbours:
                target += np.float32(tau) * neighbour[rows]
            block = np.matmul(target, inverse, out=solved[rows])
            return block.T @ block, inner(product, block)

        gram, agreement = np.zeros_like(basis), 0.0
        for block_gram, block_agreement in self.blocks.map(solve, self._terms):
            gram += block_gram
            agreement += block_agreement
        self._grams[period][side] = gram
        return agreement

    @property
    def _terms(self) -> int:
        return self.factors.shape[2]

    @cached_property
    def _ties(self) -> Doubles:
        """Tau between each period and the next, divided by the gap."""
        return self.weights.tau / np.diff(self.period_numbers).astype(np.float64)

    @cached_property
    def _grams(self) -> list[list[Doubles]]:
        return [[gram_of(side, self.blocks) for side in sides] for sides in self.factors]

    @cached_property
    def _squares(self) -> list[float]:
        return [inner(matrix.data, matrix.data) for matrix in self.matrices]

    def _pulls(self, rows: slice) -> float:
        return _pulls(self.factors, self._ties, self.weights.gamma, rows.start, rows.stop)


def gram_of(factor: Floats, blocks: Blocks) -> Doubles:
    """`factor.T @ factor`, with the blocks summed in float64."""
    parts = blocks.map(lambda rows: factor[rows].T @ factor[rows], len(factor))
    return reduce(np.add, parts, np.zeros((factor.shape[1],) * 2))


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _pulls(factors: Floats, ties: Doubles, gamma: float, first: int, stop: int) -> float:
    """Twice the objective's terms in gamma and tau, for some rows."""
    total = 0.0
    for period, now in enumerate(factors):
        before, tau = factors[max(period - 1, 0)], ties[period - 1] if period else 0.0
        for term in range(first, stop):
            for column in range(factors.shape[3]):
                u, v = now[U, term, column], now[V, term, column]
                moved = (u - before[U, term, column]) ** 2 + (v - before[V, term, column]) ** 2
                total += gamma * (u - v) ** 2 + tau * moved
    return total
