import numpy as np
import pytest
from scipy.sparse import csr_matrix
from scipy.stats import fisher_exact

from dpe_spark.ask.word_tests import beta_binomial_tail, significant_words

WORDS, PLANTED = 400, 200


def people(count, chance):
    """People differ in coverage, and each has favourite words."""
    rates = chance.gamma(0.7, 1 / np.arange(10, WORDS + 10), (count, WORDS))
    sizes = chance.lognormal(7, 1, (count, 1)) + 100
    return chance.poisson(sizes * rates / rates.sum(axis=1, keepdims=True)).astype(float)


def found(first, second):
    return significant_words(csr_matrix(first), csr_matrix(second)).words.tolist()


@pytest.mark.parametrize(
    ("more", "fewer", "trials"), [(9, 0, 50), (40, 12, 5000), (900, 750, 100_000), (20, 3, 20)]
)
def test_the_tail_is_fishers_for_whole_numbers(more, fewer, trials):
    table = [[more, trials - more], [fewer, trials - fewer]]
    expected = fisher_exact(table, alternative="greater").pvalue
    assert beta_binomial_tail(more, fewer, trials) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("sizes", [(5, 5), (60, 60), (8, 200)])
def test_a_random_split_seldom_gives_a_word(sizes):
    chance = np.random.default_rng(0)
    assert sum(bool(found(*(people(size, chance) for size in sizes))) for _ in range(40)) <= 4


@pytest.mark.parametrize("sizes", [(6, 6), (60, 60), (200, 8)])
def test_a_word_planted_around_one_group_is_found(sizes):
    chance = np.random.default_rng(0)
    first, second = (people(size, chance) for size in sizes)
    first[:, PLANTED] += chance.poisson(first.sum(axis=1) / 30)
    assert found(first, second) == found(second, first) == [PLANTED]


def test_one_much_covered_person_does_not_speak_for_a_group():
    chance = np.random.default_rng(0)
    first, second = people(30, chance), people(30, chance)
    first[0] *= 1000
    first[0, PLANTED] = first[0].sum()
    assert found(first, second) == []
