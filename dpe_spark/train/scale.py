"""Fit the objective's weights to the data, so that one set of defaults serves any corpus."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix

from dpe_spark.settings.train import Training
from dpe_spark.train.product import inner
from dpe_spark.train.solver import Weights

# In units of a typical row's length.
_USUAL = Weights(lambda_=1.3, gamma=3.0, tau=0.4)


def weigh_people(matrix: csr_matrix, people: int, share: float) -> csr_matrix:
    """Raise the cells that involve a person until they hold a share of the sum of squares.

    Left as they are, they are too small a part of the fit for the rank to be spent on them.
    """
    involved = matrix.indices < people
    involved[: matrix.indptr[people]] = True
    values = matrix.data[involved]
    theirs = inner(values, values)
    others = inner(matrix.data, matrix.data) - theirs
    if not theirs or theirs >= share * (theirs + others):
        return matrix
    data = matrix.data.copy()
    data[involved] = values * np.float32(math.sqrt(share / (1 - share) * others / theirs))
    return csr_matrix((data, matrix.indices, matrix.indptr), matrix.shape)


def weights_for(settings: Training, matrices: Sequence[csr_matrix]) -> Weights:
    """Fill in lambda, gamma and tau where they are unset.

    They compete with Y's eigenvalues, whose root mean square is also that of the rows' lengths.
    """
    squares = np.mean([inner(matrix.data, matrix.data) for matrix in matrices])
    unit = math.sqrt(squares / matrices[0].shape[0]) or 1.0
    chosen = zip((settings.lambda_, settings.gamma, settings.tau), _USUAL, strict=True)
    return Weights(*(usual * unit if own is None else own for own, usual in chosen))
