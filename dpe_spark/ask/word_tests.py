"""Test which words one group of people has more of than another.

The test is Chang and McKeown's (2019), a beta-binomial with Bonferroni's correction, on counts
that are first reduced to what they are worth when people, not words, are the independent units.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.special import betaln, logsumexp, ndtri, stdtrit

from dpe_spark.analyse.tables import SIGNIFICANT

Floats = NDArray[np.float64]

# How much people differ among themselves cannot be judged from fewer.
MIN_PEOPLE = 3
# A rarer word could not be significant, and testing it would only raise the bar for the rest.
_MIN_USES = 10


@dataclass(frozen=True)
class Verdicts:
    """The significant words. `rates` has a row for each group."""

    words: NDArray[np.intp]
    rates: Floats
    p_values: Floats
    tested: int


def significant_words(first: csr_matrix, second: csr_matrix) -> Verdicts:
    """Each matrix has a row of word counts for each person, and no empty row."""
    sizes = [np.asarray(counts.sum(axis=1)).ravel() for counts in (first, second)]
    # Nobody counts for more than the median person, and both groups count the same.
    cap = np.median(np.concatenate(sizes))
    total = min(size.clip(max=cap).sum() for size in sizes)
    a, b = (_Group(c, size, cap, total) for c, size in zip((first, second), sizes, strict=True))

    words = np.flatnonzero(a.uses + b.uses >= _MIN_USES)
    level = SIGNIFICANT / max(len(words), 1)
    uses = np.stack([a.uses[words], b.uses[words]])
    worth = 1 / (_variance(a, b, level)[words] / uses.sum(axis=0)).clip(1)
    fewer, more = np.sort(uses, axis=0) * worth

    p_values = np.ones(len(words))
    # The exact tail is slow, and two standard errors are never enough.
    for word in np.flatnonzero(more - fewer > 2 * np.sqrt(more + fewer)):
        p_values[word] = 2 * beta_binomial_tail(more[word], fewer[word], total * worth[word])
    passed = p_values < level
    return Verdicts(words[passed], uses[:, passed] / total, p_values[passed], len(words))


def beta_binomial_tail(more: float, fewer: float, trials: float) -> float:
    """The chance of `more` uses or above in so many trials, at the rate that `fewer` implies.

    For whole numbers this equals Fisher's one-sided test.
    """
    alpha, beta = fewer + 1, trials - fewer
    # The terms fall faster than a geometric series, so these are all that matter.
    uses = more + np.arange(int(min(trials - more, 50 + 10 * np.sqrt(more))) + 1)
    ways = -np.log1p(trials) - betaln(uses + 1, trials - uses + 1)
    return float(
        np.exp(logsumexp(ways + betaln(uses + alpha, trials - uses + beta)) - betaln(alpha, beta))
    )


class _Group:
    """Word counts scaled to `total` words in all, and how much they vary between people."""

    def __init__(self, counts: csr_matrix, sizes: Floats, cap: float, total: float) -> None:
        shares = sizes.clip(max=cap) / sizes.clip(max=cap).sum()
        scales = total * shares / sizes
        self.uses: Floats = scales @ counts
        self.people = max(1 / (shares @ shares), 2)
        """The number of equally weighted people who would tell as much."""
        squares = scales**2 @ counts.power(2) - 2 * self.uses * ((scales * shares) @ counts)
        self.spread: Floats = (squares + self.uses**2 / self.people) * self.people
        """Over one less than `people`, this is the variance of `uses`."""


def _variance(a: _Group, b: _Group, level: float) -> Floats:
    """Of the difference in uses, widened from a normal tail to Student's.

    Taking each group alone misses a word that a small group lacks by chance, and pooling them
    misses one that a few of its members bring, so the larger variance holds.
    """

    def widening(freedom: float) -> float:
        return (stdtrit(freedom, level / 2) / ndtri(level / 2)) ** 2

    freedom = a.people + b.people - 2
    apart = sum(g.spread / (g.people - 1) for g in (a, b))
    pooled = (a.spread * a.people + b.spread * b.people) / freedom * (1 / a.people + 1 / b.people)
    return np.maximum(apart, pooled) * widening(freedom)
