"""Flag a name whose articles fall into two unrelated groups that run side by side in time."""

from collections import Counter
from typing import Any

import numba
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpe_spark.analyse.contexts import Coverage
from dpe_spark.analyse.distance import MIN_STORIES
from dpe_spark.analyse.significance import p_value
from dpe_spark.analyse.sparse import Floats, Vectors, largest
from dpe_spark.analyse.tables import NAMESAKES, SIGNIFICANT, STEPS_AWAY
from dpe_spark.analyse.wording import article_vectors
from dpe_spark.grouping import run_starts
from dpe_spark.lengths import unit_length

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


def _embedded(words: Vectors, meanings: NDArray[np.float32]) -> Floats:
    return unit_length(words.times(meanings).astype(float))


def _split(vectors: Floats) -> Group:
    """The larger of two clusters: cut across the main axis, then refine as k-means does."""
    centred = vectors - vectors.mean(axis=0)
    axis = centred[np.linalg.norm(centred, axis=1).argmax()]
    for _ in range(20):
        axis = centred @ axis @ centred
        axis /= max((axis @ axis) ** 0.5, 1e-12)
    group = centred @ axis > 0
    for _ in range(8):
        one, other = unit_length(np.stack([group, ~group]) @ vectors)
        group, previous = vectors @ (one - other) > 0, group
        if np.array_equal(group, previous):
            break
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
    _, story = np.unique(stories, return_inverse=True)
    pairs = _across_stories(np.ones((len(vectors), 1)), first, story)
    cosines = _across_stories(vectors, first, story) / pairs.clip(1)
    return float(cosines.trace() / 2 - 3 * cosines[0, 1] - len(vectors) ** -0.5)


@numba.njit(cache=True)
def _across_stories(vectors: Floats, first: Group, story: NDArray[np.intp]) -> Floats:
    """For each two groups, the summed inner products of their articles from different stories.

    The product of two sums holds those of all their pairs, so no pair is formed.
    """
    by_story = np.zeros((story.max() + 1, 2, vectors.shape[1]))
    whole, products = np.zeros((2, vectors.shape[1])), np.zeros((2, 2))
    for article, vector in enumerate(vectors):
        group = 0 if first[article] else 1
        for axis, value in enumerate(vector):
            by_story[story[article], group, axis] += value
            whole[group, axis] += value
    for sums in by_story:
        for one, other in np.ndindex(2, 2):
            for axis in range(vectors.shape[1]):
                products[one, other] += sums[one, axis] * (whole[other, axis] - sums[other, axis])
    return products


def _halves_agree(coverage: Coverage, weights: Floats, meanings: NDArray[np.float32]) -> bool:
    """Clustering finds two groups even in noise. Real ones show on both sides of the name."""
    left, right = (
        _embedded(article_vectors(coverage, weights, 1.0 * (side * STEPS_AWAY > 0)), meanings)
        for side in (-1, 1)
    )
    for finding, testing in ((left, right), (right, left)):
        first = _split(finding)
        one, other = (_story_means(testing[g], coverage.stories[g]) for g in (first, ~first))
        if min(len(one), len(other)) >= MIN_STORIES:
            both = np.concatenate([one, other])
            if p_value(both @ both.T, len(one)) < SIGNIFICANT / 2:
                return True
    return False


def _story_means(vectors: Floats, stories: NDArray[np.int32]) -> Floats:
    starts = run_starts(stories)
    return np.add.reduceat(vectors, starts) / np.diff(starts, append=len(stories))[:, None]


def _described(coverage: Coverage, words: Vectors, group: Group) -> dict[str, Any]:
    excess = words.weighted_sum(group / group.sum() - ~group / (~group).sum())
    typical = largest(excess, np.arange(len(excess), dtype=np.int32), _WORDS_LISTED, 0.0)
    sections = Counter(coverage.rows["section"].filter(group).drop_null().to_pylist())
    return {
        "share": group.mean(),
        "section": max(sections, key=sections.__getitem__, default=None),
        "words": typical.tolist(),
    }
