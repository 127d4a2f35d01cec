"""The kernels of the analyse step, against dense arithmetic."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dpe_spark.analyse.namesakes import _separation
from dpe_spark.analyse.profiles import profiles
from dpe_spark.analyse.sparse import largest
from dpe_spark.analyse.tables import NEARNESS
from dpe_spark.analyse.wording import article_vectors, period_samples
from dpe_spark.count.tables import UNKNOWN
from tests.analyse.archives import FOOTBALL, PEOPLE, TERMS, Archive

# Some terms count nothing, as punctuation does.
WEIGHTS = np.random.default_rng(0).random(TERMS) * (np.arange(TERMS) % 4 > 0)


def dense(vectors):
    offsets, terms, values = vectors.cells
    rows = np.zeros((len(vectors), vectors.width))
    for row, (start, stop) in enumerate(pairwise(offsets)):
        rows[row, terms[start:stop]] = values[start:stop]
    return rows


@pytest.fixture(scope="module")
def person():
    archive = Archive()
    for year, articles in enumerate([40, 4, 300]):
        archive.cover(0, year, articles, [FOOTBALL])
    for articles in archive.terms:
        articles[::3, 14] = 0  # a second mention, near the article's end
    return archive.people()[0]


def slow_articles(person):
    rows = np.zeros((len(person), TERMS))
    for article, (start, stop) in enumerate(pairwise(person.offsets)):
        for window in person.windows[start:stop]:
            for term, nearness in zip(window, NEARNESS, strict=True):
                if term != UNKNOWN:
                    rows[article, term] += WEIGHTS[term] * nearness
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def test_an_article_is_the_unit_sum_of_its_windows(person):
    found, expected = article_vectors(person, WEIGHTS, NEARNESS), slow_articles(person)
    matrix = np.random.default_rng(0).normal(size=(TERMS, 5)).astype(np.float32)
    assert np.allclose(dense(found), expected)
    assert np.allclose(found.times(matrix), expected @ matrix, atol=1e-5)
    assert np.allclose(found.weighted_sum(person.stories), person.stories @ expected)


def test_a_story_is_the_mean_of_its_articles(person):
    articles, samples = slow_articles(person), period_samples(person, WEIGHTS, 5)
    assert list(samples) == [0, 2]
    for period, sample in samples.items():
        stories = np.unique(person.stories[person.periods == period])
        assert np.allclose(dense(sample), [articles[person.stories == s].mean(0) for s in stories])


def test_a_profile_counts_the_words_of_evenly_spaced_articles(person):
    overall = profiles(person, PEOPLE).to_pylist()[0]
    windows = person.thinned(250).windows
    words, counts = (np.frombuffer(overall[column], np.int32) for column in ("words", "counts"))
    assert np.repeat(words, counts).tolist() == sorted(windows[windows >= PEOPLE])


@given(st.dictionaries(st.integers(0, 30), st.integers(-1, 4)), st.integers(1, 6))
def test_the_largest_values_come_in_order_and_ties_by_term(values, count):
    terms = np.array(list(values), np.int32)
    places = largest(np.array(list(values.values()), float), terms, count, 0.0)
    expected = sorted((term for term in values if values[term] > 0), key=lambda t: (-values[t], t))
    assert terms[places].tolist() == expected[:count]


def test_separation_compares_articles_of_different_stories_only():
    chance = np.random.default_rng(0)
    vectors, first = chance.normal(size=(25, 4)), chance.random(25) < 0.6
    stories, cosines = chance.integers(0, 8, 25), {0: [], 1: [], 2: []}
    for a, b in product(range(25), repeat=2):
        if stories[a] != stories[b]:
            cosines[first[[a, b]].sum()].append(vectors[a] @ vectors[b])
    second_group, between, first_group = map(np.mean, cosines.values())
    expected = (first_group + second_group) / 2 - 3 * between - 0.2
    assert _separation(vectors, first, stories) == pytest.approx(expected)
