from itertools import permutations

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from scipy.stats import t as student

from dpe_spark.analyse.distance import Comparison
from dpe_spark.analyse.sparse import Vectors


def vectors(dense):
    rows = csr_matrix(dense)
    return Vectors((rows.indptr.astype(np.int64), rows.indices, rows.data), rows.shape[1])


def compared(before, after, stretch, shift):
    return Comparison(vectors(before), vectors(after), stretch, shift.take, shift @ shift)


def slow_distance(before, after):
    within = [np.mean([x @ y for x, y in permutations(side, 2)]) for side in (before, after)]
    return sum(within) - 2 * np.mean([x @ y for x in before for y in after])


@pytest.fixture
def sides():
    """A comparison, and its two sides once the stretch and the shift are applied."""
    chance = np.random.default_rng(0)
    before, after = chance.poisson(0.5, (9, 30)) * 1.0, chance.poisson(0.7, (14, 30)) * 1.0
    before[:, :3] = after[:, :3] = 0  # everyone else's drift reaches terms that neither side uses
    shift = chance.normal(0, 0.1, 30)
    comparison = compared(before, after, 1.1, shift)
    return comparison, before * 1.1, after / 1.1 - shift


def test_the_distance_never_pairs_a_story_with_itself(sides):
    comparison, before, after = sides
    assert comparison.distance == pytest.approx(slow_distance(before, after))


def test_the_margin_is_the_jackknifes(sides):
    comparison, before, after = sides
    variances = np.array(
        [
            (len(side) - 1)
            * np.var([slow_distance(np.delete(side, n, 0), other) for n in range(len(side))])
            for side, other in ((before, after), (after, before))
        ]
    )
    freedom = variances.sum() ** 2 / (variances**2 / [8, 13]).sum()
    assert comparison.margin() == pytest.approx(
        student.ppf(0.975, freedom) * variances.sum() ** 0.5
    )


def test_the_p_value_is_close_to_a_wild_bootstrap_that_is_really_drawn(sides):
    comparison, before, after = sides
    centre, chance = np.vstack([before, after]).mean(axis=0), np.random.default_rng(1)
    means, squares = [], 0
    for side in (before - centre, after - centre):
        size, factors = len(side), chance.normal(size=(50_000, len(side)))
        means.append(factors @ side / size)
        own = factors**2 @ (side**2).sum(axis=1)
        squares += (size**2 * (means[-1] ** 2).sum(axis=1) - own) / (size * (size - 1))
    drawn = squares - 2 * (means[0] * means[1]).sum(axis=1)
    assert comparison.p_value() == pytest.approx(np.mean(drawn >= comparison.distance), rel=0.1)


def test_stories_that_are_all_alike_have_no_distance_and_no_doubt():
    same = np.full((5, 3), 0.3)
    comparison = compared(same, same, 1, np.zeros(3))
    assert comparison.distance == pytest.approx(0)
    assert (comparison.p_value(), comparison.margin()) == (1, 0)
