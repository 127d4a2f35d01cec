"""The factors that training starts from."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.sparse import csr_matrix

from dpe_spark.settings.train import Training
from dpe_spark.train.blocks import Blocks
from dpe_spark.train.product import Floats, multiply, padded_zeros
from dpe_spark.train.solver import U, V, gram_of

# A sample takes every fourth period, or more of them where that would leave it too few.
_SAMPLE_STEP, _FEWEST_SAMPLED = 4, 4
# Iteration finds many weak negative eigenvalues too, which are then dropped.
_COLUMNS_PER_EIGENPAIR = 1.66
# Below this share of the largest, an eigenvalue of a float32 Gram matrix is rounding error.
_NOISE = 1e-6


def starting_factors(
    matrices: Sequence[csr_matrix], people: int, settings: Training, gamma: float, blocks: Blocks
) -> Floats:
    terms, rank = matrices[0].shape[0], settings.rank
    random = np.random.default_rng(settings.seed)
    factors = padded_zeros(len(matrices), 2, terms, rank)
    if settings.start == "random":
        factors[..., :rank] = random.standard_normal((2, terms, rank)) / np.sqrt(rank)
        return factors

    eigenvalues, eigenvectors = top_eigenpairs(matrices, rank, gamma, random, blocks)
    roots, found = np.sqrt(np.abs(eigenvalues)), slice(len(eigenvalues))
    shared, projection = padded_zeros(2, terms, rank)
    shared[:, found] = eigenvectors * roots
    projection[:, found] = eigenvectors * (roots / eigenvalues)
    # V is U, but for the sign of the columns whose eigenvalue is negative.
    signs = padded_zeros(2, 1, rank)
    signs[U, :, found], signs[V, :, found] = 1, np.sign(eigenvalues)

    def fill(sides: Floats, matrix: csr_matrix, rows: slice) -> None:
        sides[:, rows] = signs * shared[rows]
        # People start from each period's own row: their mean would blend the jobs they have held.
        if rows.start < people:
            own = slice(rows.start, min(rows.stop, people))
            sides[:, own] = signs * multiply(matrix, own, projection)

    for sides, matrix in zip(factors, matrices, strict=True):
        blocks.run(partial(fill, sides, matrix), terms)
    return factors


def top_eigenpairs(
    matrices: Sequence[csr_matrix],
    count: int,
    gamma: float,
    random: np.random.Generator,
    blocks: Blocks,
) -> tuple[Floats, Floats]:
    """Up to `count` of the mean matrix's eigenpairs that gain most, by subspace iteration.

    The mean itself is never built: it has several times the cells of any one period. Only the pass
    that settles the subspace needs every period. The first starts from noise, and the last only
    sorts the directions that were found.
    """
    sample = matrices[:: np.clip(len(matrices) // _FEWEST_SAMPLED, 1, _SAMPLE_STEP)]
    image = padded_zeros(matrices[0].shape[0], int(count * _COLUMNS_PER_EIGENPAIR))
    random.standard_normal(dtype=np.float32, out=image)
    for some in (sample, matrices, sample):
        basis = _orthonormal(image, blocks)
        image = _mean_times(some, basis, blocks)
    eigenvalues, mixtures = np.linalg.eigh((basis.T @ image).astype(np.float64))
    # A negative pair needs V = -U, which gamma charges for.
    gains = np.maximum(eigenvalues, -eigenvalues - 2 * gamma)
    top = np.argsort(-gains, kind="stable")[:count]
    top = top[gains[top] > np.sqrt(_NOISE) * np.abs(eigenvalues).max()]
    return eigenvalues[top].astype(np.float32), basis @ mixtures[:, top].astype(np.float32)


def _mean_times(matrices: Sequence[csr_matrix], dense: Floats, blocks: Blocks) -> Floats:
    image = padded_zeros(*dense.shape)

    def add(matrix: csr_matrix, rows: slice) -> None:
        image[rows] += multiply(matrix, rows, dense)

    for matrix in matrices:
        blocks.run(partial(add, matrix), len(dense))
    image /= len(matrices)
    return image


def _orthonormal(columns: Floats, blocks: Blocks) -> Floats:
    """A basis of the columns' span, and columns of zeros where they span less than their number."""
    squares, directions = np.linalg.eigh(gram_of(columns, blocks))
    is_spanned = squares > _NOISE * squares[-1]
    spanned, lengths = directions[:, is_spanned], np.sqrt(squares[is_spanned])
    whitening = (spanned / lengths @ spanned.T).astype(np.float32)
    basis = padded_zeros(*columns.shape)
    blocks.run(lambda rows: np.copyto(basis[rows], columns[rows] @ whitening), len(basis))
    return basis
