"""Turn the windows around a person's mentions into vectors over the vocabulary."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from dpe_spark.analyse.contexts import NEARNESS, Coverage, run_starts
from dpe_spark.analyse.distance import MIN_STORIES, Floats, Sample
from dpe_spark.count.tables import UNKNOWN

# A term that makes up this share of a period's text counts half.
_COMMON_SHARE = 1e-3


def term_weights(terms: pa.ChunkedArray, uses: NDArray[np.int64]) -> Floats:
    """Little for a term that is common in any period, and nothing for numbers and punctuation."""
    peak_share = (uses / uses.sum(axis=0).clip(1)).max(axis=1)
    is_lettered = pc.match_substring_regex(terms, r"^\p{L}").to_numpy()
    return is_lettered * _COMMON_SHARE / (_COMMON_SHARE + peak_share)


def article_vectors(coverage: Coverage, weights: Floats, places: Floats) -> csr_matrix:
    """A row of unit length for each article. `places` weighs each place in a window."""
    windows = coverage.windows
    values = np.where(windows == UNKNOWN, 0, weights[windows] * places)
    rows = csr_matrix(
        (values.ravel(), windows.ravel().clip(0), coverage.offsets * len(places)),
        shape=(len(coverage), len(weights)),
    )
    rows.eliminate_zeros()
    rows.sum_duplicates()
    owners = np.repeat(np.arange(len(coverage)), np.diff(rows.indptr))
    rows.data /= np.sqrt(np.bincount(owners, rows.data**2))[owners]
    return rows


def story_means(articles: csr_matrix, stories: NDArray[np.int32]) -> Sample:
    """One row for each run of equal story numbers, however many articles it has."""
    bounds = np.append(run_starts(stories), len(stories))
    sizes = np.diff(bounds)
    return Sample(
        csr_matrix((np.repeat(1 / sizes, sizes), np.arange(len(stories)), bounds)) @ articles
    )


def period_samples(coverage: Coverage, weights: Floats, min_articles: int) -> dict[int, Sample]:
    """The person's stories in each period that has enough of them to score."""
    return {
        period: story_means(article_vectors(part, weights, NEARNESS), part.stories)
        for period, part in coverage.by_period()
        if len(part) >= min_articles and len(run_starts(part.stories)) >= MIN_STORIES
    }
