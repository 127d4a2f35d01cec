import tracemalloc

import numpy as np
import pytest
from numpy.random import default_rng
from scipy.sparse import csr_matrix

from dpe_spark.settings.train import Training
from dpe_spark.train.blocks import on_all_cores
from dpe_spark.train.product import multiply, padded_zeros
from dpe_spark.train.scale import weigh_people, weights_for
from dpe_spark.train.solver import Solver, U, V, Weights
from dpe_spark.train.spill import spilled
from dpe_spark.train.starts import starting_factors, top_eigenpairs
from tests.train import dense


@pytest.fixture
def blocks():
    with on_all_cores() as blocks:
        yield blocks


def solver_for(matrices, blocks, **choices):
    """With a gap in time."""
    numbers, people = [0, 1, 4, 5][: len(matrices)], matrices[0].shape[0] // 3
    factors = starting_factors(matrices, people, Training(rank=10, **choices), 7.0, blocks)
    return Solver(matrices, numbers, Weights(lambda_=3.0, gamma=7.0, tau=30.0), factors, blocks)


@pytest.mark.parametrize("rank", [1, 16, 50, 100, 200])
def test_the_product_equals_scipys(rank):
    (matrix,) = dense.random_matrices(1, 90, density=0.02)
    factor = padded_zeros(90, rank)
    factor[:] = default_rng(0).standard_normal(factor.shape)
    assert multiply(matrix, slice(7, 90), factor) == pytest.approx(matrix[7:] @ factor, abs=1e-4)


@pytest.mark.parametrize("period", range(4))
@pytest.mark.parametrize("side", [U, V])
def test_a_step_equals_the_dense_one(blocks, period, side):
    solver = solver_for(dense.random_matrices(4, 600), blocks, start="random")
    solver.epoch(default_rng(0))
    problem = solver.matrices, solver.period_numbers, solver.weights, solver.factors
    expected = dense.step(*problem, period, side)
    solver.step(period, side)
    np.testing.assert_allclose(solver.factors[period, side], expected, atol=1e-4)


@pytest.mark.parametrize("start", ["random", "spectral"])
@pytest.mark.parametrize(("periods", "terms"), [(4, 600), (1, 40), (3, 4), (1, 1)])
def test_the_objective_is_the_dense_one_and_never_rises(blocks, start, periods, terms):
    solver = solver_for(dense.random_matrices(periods, terms, 0.6), blocks, start=start)
    objectives = np.array([solver.epoch(default_rng(number)) for number in range(12)])
    expected = dense.objective(
        solver.matrices, solver.period_numbers, solver.weights, solver.factors
    )
    assert objectives[-1] == pytest.approx(expected, rel=1e-5, abs=1e-9)
    assert (np.diff(objectives) <= 1e-6 * objectives[0]).all()
    assert not solver.factors[..., 10:].any()


def test_matrices_of_zeros_give_finite_factors(blocks):
    solver = solver_for([csr_matrix((5, 5), dtype=np.float32)] * 2, blocks)
    assert solver.epoch(default_rng(0)) == 0
    assert np.isfinite(solver.factors).all()


def test_the_thread_count_changes_nothing():
    def fitted(threads):
        with on_all_cores(threads) as blocks:
            solver = solver_for(dense.random_matrices(2, 1300, 0.02), blocks)
            return solver.epoch(default_rng(0)), solver.factors.tobytes()

    assert fitted(1) == fitted(5)


@pytest.mark.parametrize(("gamma", "places"), [(0, [0, 1, 2]), (20, [0, 2, 1]), (40, [0, 2])])
def test_the_start_finds_the_means_eigenpairs_that_repay_gamma(blocks, gamma, places):
    random = default_rng(0)
    basis = np.linalg.qr(random.standard_normal((80, 3)))[0]
    mean, noise = basis * [90, -60, 30] @ basis.T, dense.random_matrices(1, 80)[0].toarray()
    matrices = [csr_matrix(mean + sign * noise, dtype=np.float32) for sign in (1, -1)]
    eigenvalues, eigenvectors = top_eigenpairs(matrices, 3, gamma, random, blocks)
    assert eigenvalues == pytest.approx(np.array([90, -60, 30])[places], rel=1e-3)
    assert abs(eigenvectors.T @ basis) == pytest.approx(np.eye(3)[places], abs=1e-3)


def test_the_start_fits_a_matrix_with_a_negative_eigenvalue_in_words_and_people(blocks):
    basis = np.linalg.qr(default_rng(0).standard_normal((40, 2)))[0]
    matrix = csr_matrix(basis * [90, -60] @ basis.T, dtype=np.float32)
    [sides] = starting_factors([matrix], 10, Training(rank=2), 1.0, blocks)
    assert sides[U] @ sides[V].T == pytest.approx(matrix.toarray(), abs=1e-2)


def test_a_sample_of_many_periods_finds_what_they_share(blocks):
    basis = np.linalg.qr(default_rng(0).standard_normal((80, 2)))[0]
    periods = [basis * [90, 30 + n % 4] @ basis.T for n in range(16)]
    matrices = [csr_matrix(period, dtype=np.float32) for period in periods]
    eigenvalues, eigenvectors = top_eigenpairs(matrices, 2, 0.0, default_rng(1), blocks)
    assert eigenvalues == pytest.approx([90, 31.5], rel=0.05)
    assert abs(eigenvectors.T @ basis) == pytest.approx(np.eye(2), abs=1e-3)


def test_spilled_matrices_come_back_as_they_were_with_no_copy():
    matrices = [csr_matrix((7, 7), dtype=np.float32), *dense.random_matrices(2, 7, density=0.5)]
    with spilled(matrices) as kept:
        assert [y.toarray().tolist() for y in kept] == [y.toarray().tolist() for y in matrices]
        assert np.array_equal(kept[::2][1].toarray(), matrices[2].toarray())
        assert not kept[1].data.flags.writeable


def test_people_start_from_their_own_period_and_words_from_the_mean(blocks):
    (matrix,) = dense.random_matrices(1, 9, density=1)
    factors = starting_factors([matrix * 0, matrix * 2], 4, Training(rank=3), np.inf, blocks)
    mean = factors[0, U, 4:]
    assert mean.any() and np.array_equal(factors[1, V, 4:], mean)
    assert not factors[0, :, :4].any()
    alone = starting_factors([matrix], 0, Training(rank=3), np.inf, blocks)
    assert factors[1, :, :4] == pytest.approx(2 * alone[0, :, :4], abs=1e-3)


def test_peoples_cells_are_raised_to_their_share_and_never_lowered():
    (matrix,) = dense.random_matrices(1, 50)
    raised = weigh_people(matrix, 3, 0.4).toarray()
    assert np.array_equal(raised, raised.T)
    assert np.array_equal(raised[3:, 3:], matrix.toarray()[3:, 3:])
    assert np.sum(raised[3:, 3:] ** 2) / np.sum(raised**2) == pytest.approx(0.6)
    assert weigh_people(matrix, 3, 0.01) is weigh_people(matrix, 0, 0.4) is matrix


def test_unset_weights_grow_with_the_matrices():
    matrices, settings = dense.random_matrices(2, 50), Training(gamma=0)
    small, large = (weights_for(settings, [k * y for y in matrices]) for k in (1, 10))
    assert large == pytest.approx((10 * small.lambda_, 0, 10 * small.tau))


def test_the_papers_vocabulary_trains_in_little_memory(blocks):
    last = 52_527
    cells = ([500, 500], ([last, last - 1], [last - 1, last]))
    matrix = csr_matrix(cells, (last + 1, last + 1), np.float32)
    tracemalloc.start()
    solver = solver_for([matrix], blocks, start="random")
    for number in range(5):
        solver.epoch(default_rng(number))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    assert solver.factors[0, U, last] @ solver.factors[0, V, last - 1] == pytest.approx(500, 0.1)
