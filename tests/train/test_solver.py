import tracemalloc

import numpy as np
import pytest
from scipy.sparse import csr_matrix

from dpe_spark.settings.train import Training
from dpe_spark.train.blocks import on_all_cores
from dpe_spark.train.product import multiply, padded_zeros
from dpe_spark.train.solver import Solver, U, V, ties_in_time
from dpe_spark.train.starts import starting_factors, top_eigenpairs
from tests.train import dense


@pytest.fixture
def blocks():
    with on_all_cores() as blocks:
        yield blocks


def solver_for(matrices, blocks, **choices):
    """With a gap in time, and people who are absent from some periods."""
    settings = Training(**{"rank": 10, "tau": 30, "people_tau": 4, "gamma": 7} | choices)
    periods, terms = len(matrices), matrices[0].shape[0]
    used = np.random.default_rng(1).random((periods, terms)) < 0.7
    ties = ties_in_time(settings, [0, 1, 4, 5][:periods], used, terms // 3)
    return Solver(matrices, ties, settings, starting_factors(matrices, settings, blocks), blocks)


@pytest.mark.parametrize("rank", [1, 16, 50, 100, 200])
def test_the_product_equals_scipys(rank):
    (matrix,) = dense.random_matrices(1, 90, density=0.02)
    factor = padded_zeros(90, rank)
    factor[:] = np.random.default_rng(0).standard_normal(factor.shape)
    assert multiply(matrix, slice(7, 90), factor) == pytest.approx(matrix[7:] @ factor, abs=1e-4)


@pytest.mark.parametrize("period", range(4))
@pytest.mark.parametrize("side", [U, V])
def test_a_step_equals_the_dense_one(blocks, period, side):
    solver = solver_for(dense.random_matrices(4, 600), blocks, start="random")
    solver.epoch(0)
    problem = solver.matrices, solver.ties, solver.settings, solver.factors
    expected = dense.step(*problem, period, side)
    solver.step(period, side)
    np.testing.assert_allclose(solver.factors[period, side], expected, atol=1e-4)


@pytest.mark.parametrize("start", ["random", "spectral"])
@pytest.mark.parametrize(("periods", "terms"), [(4, 600), (1, 40), (3, 4), (1, 1)])
def test_the_objective_is_the_dense_one_and_never_rises(blocks, start, periods, terms):
    solver = solver_for(dense.random_matrices(periods, terms, 0.6), blocks, start=start)
    objectives = np.array([solver.epoch(number) for number in range(12)])
    expected = dense.objective(solver.matrices, solver.ties, solver.settings, solver.factors)
    assert objectives[-1] == pytest.approx(expected, rel=1e-5, abs=1e-9)
    assert (np.diff(objectives) <= 1e-6 * objectives[0]).all()
    assert not solver.factors[..., 10:].any()


def test_matrices_of_zeros_give_finite_factors(blocks):
    solver = solver_for([csr_matrix((5, 5), dtype=np.float32)] * 2, blocks)
    assert solver.epoch(0) == 0
    assert np.isfinite(solver.factors).all()


def test_the_thread_count_changes_nothing():
    def fitted(threads):
        with on_all_cores(threads) as blocks:
            solver = solver_for(dense.random_matrices(2, 1300, 0.02), blocks)
            return solver.epoch(0), solver.factors.tobytes()

    assert fitted(1) == fitted(5)


def test_ties_are_divided_by_the_gap_and_skip_a_persons_absence():
    used = np.array([[1, 0, 0], [1, 1, 1], [1, 1, 0]], bool)
    choices = {"tau": 60, "people_tau": 6}
    ties = ties_in_time(Training(**choices, tie_absent=False), [2001, 2002, 2005], used, people=2)
    assert ties.tolist() == [[6, 0, 60], [2, 2, 20]]
    ties = ties_in_time(Training(**choices, tie_absent=True), [2001, 2002, 2005], used, people=2)
    assert ties.tolist() == [[6, 6, 60], [2, 2, 20]]


def test_the_spectral_start_finds_the_means_eigenvalues_of_either_sign(blocks):
    random = np.random.default_rng(0)
    basis = np.linalg.qr(random.standard_normal((80, 3)))[0]
    mean = basis * [90, -60, 30] @ basis.T
    noise = dense.random_matrices(1, 80)[0].toarray()
    matrices = [csr_matrix(mean + sign * noise, dtype=np.float32) for sign in (1, -1)]
    eigenvalues, eigenvectors = top_eigenpairs(matrices, 3, random, blocks)
    assert eigenvalues == pytest.approx([90, -60, 30], rel=1e-3)
    np.testing.assert_allclose(eigenvectors * eigenvalues @ eigenvectors.T, mean, atol=1e-2)


def test_the_papers_vocabulary_trains_in_little_memory(blocks):
    last = 52_527
    cells = ([500, 500], ([last, last - 1], [last - 1, last]))
    matrix = csr_matrix(cells, (last + 1, last + 1), np.float32)
    tracemalloc.start()
    solver = solver_for([matrix], blocks)
    solver.epoch(0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
    assert solver.factors[0, U, last] @ solver.factors[0, V, last - 1] == pytest.approx(500, 0.1)
