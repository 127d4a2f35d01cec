"""Flag a name whose articles fall into two unrelated groups that run side by side in time."""

from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from dpe_spark.analyse.contexts import STEPS_AWAY, Coverage, run_starts
from dpe_spark.analyse.distance import MIN_STORIES, Comparison, Floats
from dpe_spark.analyse.meanings import unit_rows
from dpe_spark.analyse.tables import NAMESAKES, SIGNIFICANT
from dpe_spark.analyse.wording import article_vectors, story_means

Group = NDArray[np.bool_]

MIN_ARTICLES, _MOST_ARTICLES = 20, 1000
_MIN_SHARE = 0.1
_MIN_SEPARATION = 0.04
_TIME_SLICES, _MIN_OVERLAP = 10, 0.25
_WORDS_LISTED = 6


def centred_on_usage(meanings: NDArray[np.float32], usage: Floats) -> NDArray[np.float32]:
    """Take away the meaning of ordinary text, which every article shares."""
    return (meanings - usage @ meanings / max(usage.sum(), 1e-12)).astype(np.float32)


def namesakes(coverage: Coverage, weights: Floats, meanings: NDArray[np.float32]) -> pa.Table:
    """Two rows of `namesakes`, the larger group first, or none."""
    rows = []
    if len(coverage) >= MIN_ARTICLES:
        coverage = coverage.thinned(_MOST_ARTICLES)
        words = article_vectors(coverage, weights, np.ones(len(STEPS_AWAY)))
        vectors = _embedded(words, meanings)
        first = _split(vectors)
        if (
            _are_side_by_side(first)
            and _separation(vectors, first, coverage.stories) >= _MIN_SEPARATION
            and _halves_agree(coverage, weights, meanings)
        ):
            rows = [
                {"term_id": coverage.term_id, "group": number} | _described(coverage, words, group)
                for number, group in enumerate((first, ~first), 1)
            ]
    return pa.Table.from_pylist(rows, NAMESAKES.schema)


def _embedded(words: csr_matrix, meanings: NDArray[np.float32]) -> Floats:
    return unit_rows((words.astype(np.float32) @ meanings).astype(float))


def _split(vectors: Floats) -> Group:
    """The larger of two clusters: cut across the main axis, then refine as k-means does."""
    centred = vectors - vectors.mean(axis=0)
    axis = centred[np.linalg.norm(centred, axis=1).argmax()]
    for _ in range(20):
        axis = unit_rows(centred @ axis @ centred)
    group = centred @ axis > 0
    for _ in range(8):
        one, other = unit_rows(np.stack([group, ~group]) @ vectors)
        group = vectors @ (one - other) > 0
    return group if group.mean() >= 0.5 else ~group


def _are_side_by_side(first: Group) -> bool:
    """A change of job also gives two groups, but one after the other."""
    if 1 - first.mean() < _MIN_SHARE:
        return False
    slices = np.arange(len(first)) * _TIME_SLICES // len(first)
    spreads = [np.bincount(slices, group) / group.sum() for group in (first, ~first)]
    return bool(np.minimum(*spreads).sum() >= _MIN_OVERLAP)


def _separation(vectors: Floats, first: Group, stories: NDArray[np.int32]) -> float:
    """The mean cosine within the groups, less three times that between them.

    One person's topics still share a title and associates, so what groups lack in common tells
    more than what each has. Two articles of one story are never compared, and the last term is
    for what clustering gains from few articles by chance.
    """
    groups = np.stack([first, ~first]).astype(float)
    apart = stories[:, None] != stories
    pairs = groups @ apart @ groups.T
    cosines = groups @ (apart * (vectors @ vectors.T)) @ groups.T / pairs.clip(1)
    return float(cosines.trace() / 2 - 3 * cosines[0, 1] - len(vectors) ** -0.5)


def _halves_agree(coverage: Coverage, weights: Floats, meanings: NDArray[np.float32]) -> bool:
    """Clustering finds two groups even in noise. Real ones show on both sides of the name."""
    left, right = (article_vectors(coverage, weights, 1.0 * (s * STEPS_AWAY > 0)) for s in (-1, 1))
    for finding, testing in ((left, right), (right, left)):
        first, embedded = _split(_embedded(finding, meanings)), _embedded(testing, meanings)
        if min(len(run_starts(coverage.stories[g])) for g in (first, ~first)) >= MIN_STORIES:
            one, other = (
                story_means(csr_matrix(embedded[g]), coverage.stories[g]) for g in (first, ~first)
            )
            if Comparison(one, other, 1, np.zeros(embedded.shape[1])).p_value() < SIGNIFICANT / 2:
                return True
    return False


def _described(coverage: Coverage, words: csr_matrix, group: Group) -> dict[str, Any]:
    excess = (group / group.sum() - ~group / (~group).sum()) @ words
    typical = np.argsort(-excess, kind="stable")[:_WORDS_LISTED]
    sections = Counter(coverage.rows["section"].filter(group).drop_null().to_pylist())
    return {
        "share": group.mean(),
        "section": max(sections, key=sections.__getitem__, default=None),
        "words": typical[excess[typical] > 0].tolist(),
    }
