"""Turn the windows around a person's mentions into vectors over the vocabulary."""

import numba
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpe_spark.analyse.contexts import Coverage
from dpe_spark.analyse.distance import MIN_STORIES
from dpe_spark.analyse.sparse import Cells, Floats, Ids, Offsets, Vectors, accumulate
from dpe_spark.analyse.tables import NEARNESS
from dpe_spark.count.tables import UNKNOWN
from dpe_spark.grouping import run_starts

# A term that makes up this share of a period's text counts half.
_COMMON_SHARE = 1e-3


def term_weights(terms: pa.ChunkedArray, uses: NDArray[np.int64]) -> Floats:
    """Little for a term that is common in any period, and nothing for numbers and punctuation."""
    peak_share = (uses / uses.sum(axis=0).clip(1)).max(axis=1)
    is_lettered = pc.match_substring_regex(terms, r"^\p{L}").to_numpy()
    return is_lettered * _COMMON_SHARE / (_COMMON_SHARE + peak_share)


def article_vectors(coverage: Coverage, weights: Floats, places: Floats) -> Vectors:
    """A row of unit length for each article. `places` weighs each place in a window."""
    return Vectors(_unit_sums(coverage.windows, coverage.offsets, weights, places), len(weights))


def period_samples(coverage: Coverage, weights: Floats, min_articles: int) -> dict[int, Vectors]:
    """The person's stories in each period that has enough of them to score.

    A story is the mean of its articles, however many it has.
    """
    bounds = np.append(run_starts(coverage.periods, coverage.stories), len(coverage))
    stories = article_vectors(coverage, weights, NEARNESS).means(bounds)
    samples = {}
    for period, start, stop in coverage.period_ranges():
        first, last = bounds.searchsorted((start, stop))
        if stop - start >= min_articles and last - first >= MIN_STORIES:
            samples[period] = stories.between(first, last)
    return samples


@numba.njit(cache=True)
def _unit_sums(windows: Ids, offsets: Offsets, weights: Floats, places: Floats) -> Cells:
    ends, terms = np.zeros_like(offsets), np.empty(windows.size + 1, np.int32)
    values, sums, cell = np.empty(windows.size), np.zeros(len(weights)), 0
    for article in range(len(offsets) - 1):
        for mention in range(offsets[article], offsets[article + 1]):
            for place, nearness in enumerate(places):
                term = windows[mention, place]
                value = weights[term] * nearness * (term != UNKNOWN)
                cell = accumulate(sums, terms, cell, term, value)
        square = 0.0
        for at in range(ends[article], cell):
            values[at], sums[terms[at]] = sums[terms[at]], 0
            square += values[at] ** 2
        for at in range(ends[article], cell):
            values[at] /= np.sqrt(square)
        ends[article + 1] = cell
    return ends, terms[:cell], values[:cell]
