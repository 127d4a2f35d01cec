"""The test and the interval of a distance between two sets of stories.

Both need only `products`, the inner product of every two stories. The first `before` are one side.
"""

import numba
import numpy as np
from scipy.special import chdtrc, stdtrit

from dpe_spark.analyse.sparse import Floats

# Below this, a variance is rounding error.
_TINY = 1e-18


def p_value(products: Floats, before: int, doubt: float = 0) -> float:
    """The chance of so large a distance if both sides have one mean, whatever their variances.

    The null distribution is the wild bootstrap's, which multiplies each story by a random factor.
    Nothing is drawn: a chi-square with the same first three cumulants stands for it.
    """
    terms = _distance_terms(products, before)
    variance = 2 * np.vdot(terms, terms)
    if variance < _TINY:
        return 1.0
    skew = max(8 * np.vdot(terms, terms @ terms.T) / variance**1.5, 0.01)
    freedom, excess = 8 / skew**2, terms.sum() - doubt
    return float(chdtrc(freedom, max(0, freedom + excess * (2 * freedom / variance) ** 0.5)))


def margin(products: Floats, before: int) -> float:
    """Half the width of a 95% interval for the distance, by leaving out each story in turn."""
    after = len(products) - before
    earlier, later = (0, before), (before, before + after)
    one, other = _jackknife(products, earlier, later), _jackknife(products, later, earlier)
    if one + other < _TINY:
        return 0
    freedom = (one + other) ** 2 / (one**2 / (before - 1) + other**2 / (after - 1))
    return float(stdtrit(freedom, 0.975) * (one + other) ** 0.5)


@numba.njit(cache=True)
def _distance_terms(products: Floats, before: int) -> Floats:
    """What each pair of stories adds to the distance, about the mean of them all."""
    size, after = len(products), len(products) - before
    terms = _about(products, (0, size), (0, size))
    weights = 1 / (before * (before - 1)), -1 / (before * after), 1 / (after * (after - 1))
    for one in range(size):
        for other in range(size):
            terms[one, other] *= weights[int(one >= before) + int(other >= before)]
        terms[one, one] = 0
    return terms


@numba.njit(cache=True)
def _jackknife(products: Floats, side: tuple[int, int], centre: tuple[int, int]) -> float:
    """The variance of the mean inner product of two of a side's stories, about the other side."""
    own = _about(products, side, centre)
    size = len(own)
    with_others = np.empty(size)
    for story in range(size):
        with_others[story] = own[story].sum() - own[story, story]
    return float(4 * with_others.var() / ((size - 1) * (size - 2) ** 2))


@numba.njit(cache=True)
def _about(products: Floats, side: tuple[int, int], centre: tuple[int, int]) -> Floats:
    """The inner products of one range of stories, once the mean of another is taken from each."""
    along = np.empty(len(products))
    for story in range(len(products)):
        along[story] = products[story, centre[0] : centre[1]].mean()
    square, (start, stop) = along[centre[0] : centre[1]].mean(), side
    moved = np.empty((stop - start, stop - start))
    for one in range(start, stop):
        for other in range(start, stop):
            moved[one - start, other - start] = (
                products[one, other] - along[other] - along[one] + square
            )
    return moved
