"""How far apart two sets of stories are, free of the bias that small sets have.

The distance is the statistic of Chen and Qin (2010): the squared distance between two means, with
no story ever multiplied by itself, which is what would add its noise.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, vstack
from scipy.special import chdtrc, stdtrit

Floats = NDArray[np.float64]

# A distance needs two stories on each side, and its interval leaves one out.
MIN_STORIES = 3
# Below this, a variance is rounding error.
_TINY = 1e-18


@dataclass(frozen=True)
class Sample:
    """Independent vectors over the vocabulary, a row for each story."""

    rows: csr_matrix

    def __len__(self) -> int:
        return self.rows.shape[0]

    @cached_property
    def mean(self) -> Floats:
        return self._column_means(self.rows.data)

    @cached_property
    def noise(self) -> Floats:
        """The variance of each entry of the mean."""
        return (self._column_means(self.rows.data**2) - self.mean**2) / (len(self) - 1)

    def _column_means(self, values: Floats) -> Floats:
        sums = np.bincount(self.rows.indices, values / len(self), self.rows.shape[1])
        return sums.astype(float, copy=False)


@dataclass(frozen=True)
class Comparison:
    """`before * stretch` against `after / stretch - shift`."""

    before: Sample
    after: Sample
    stretch: float
    shift: Floats
    doubt: float = 0
    """How much of the distance could be due to error in the stretch and the shift."""

    @cached_property
    def difference(self) -> Floats:
        return self.after.mean / self.stretch - self.shift - self.before.mean * self.stretch

    @cached_property
    def parts(self) -> Floats:
        """What each term adds to the distance. One that a single story uses adds nothing."""
        noise = self.before.noise * self.stretch**2 + self.after.noise / self.stretch**2
        return self.difference**2 - noise

    @property
    def distance(self) -> float:
        """An unbiased estimate, so it is negative about half the time where nothing changed."""
        return float(self.parts.sum())

    def p_value(self) -> float:
        """The chance of so large a distance if both sides have one mean, whatever their variances.

        The null distribution is the wild bootstrap's, which multiplies each story by a random
        factor. Nothing is drawn: a chi-square with the same first three cumulants stands for it.
        """
        sizes = np.array([len(self.before), len(self.after)])
        side = np.repeat([0, 1], sizes)
        weights = np.full((2, 2), -1 / sizes.prod())
        np.fill_diagonal(weights, 1 / (sizes * (sizes - 1)))
        terms = weights[side][:, side] * _about(self._products, slice(None))
        np.fill_diagonal(terms, 0)
        variance = 2 * np.vdot(terms, terms)
        if variance < _TINY:
            return 1.0
        skew = max(8 * np.vdot(terms, terms @ terms) / variance**1.5, 0.01)
        freedom, excess = 8 / skew**2, terms.sum() - self.doubt
        return float(chdtrc(freedom, max(0, freedom + excess * np.sqrt(2 * freedom / variance))))

    def margin(self) -> float:
        """Half the width of a 95% interval for the distance, by leaving out each story in turn."""
        before, after = slice(len(self.before)), slice(len(self.before), None)
        variances = np.array(
            [
                _jackknife(_about(self._products, other)[side, side])
                for side, other in ((before, after), (after, before))
            ]
        )
        if variances.sum() < _TINY:
            return self.doubt
        sizes = np.array([len(self.before), len(self.after)])
        freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
        return float(stdtrit(freedom, 0.975) * np.sqrt(variances.sum())) + self.doubt

    @cached_property
    def _products(self) -> Floats:
        """The inner product of every two stories, the earlier side first."""
        rows = vstack([self.before.rows, self.after.rows], "csr")
        is_after = np.arange(rows.shape[0]) >= len(self.before)
        scales = np.where(is_after, 1 / self.stretch, self.stretch)
        along = scales * (rows @ self.shift) - is_after * (self.shift @ self.shift) / 2
        shifted = np.outer(along, is_after)
        return (rows @ rows.T).toarray() * np.outer(scales, scales) - shifted - shifted.T


def _about(products: Floats, centre: slice) -> Floats:
    """The inner products once the mean of some stories is taken from every story."""
    along = products[:, centre].mean(axis=1)
    return products - along - along[:, None] + along[centre].mean()


def _jackknife(products: Floats) -> float:
    """The variance of the mean inner product of two different stories."""
    size = len(products)
    with_others = products.sum(axis=1) - products.diagonal()
    return float(4 * with_others.var() / ((size - 1) * (size - 2) ** 2))
