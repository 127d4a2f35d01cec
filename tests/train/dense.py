"""DW2V as the paper writes it down: dense, float64 and slow."""

import numpy as np
from scipy.sparse import csr_matrix


def random_matrices(periods, terms, density=0.2, seed=0):
    random = np.random.default_rng(seed)
    shape = (periods, terms, terms)
    upper = np.triu(random.exponential(2, shape) * (random.random(shape) < density))
    return [csr_matrix(y + y.T, dtype=np.float32) for y in upper]


def objective(matrices, ties, weights, factors):
    factors, total = factors.astype(float), 0
    for y, (u, v) in zip(matrices, factors, strict=True):
        total += np.sum((y.toarray() - u @ v.T) ** 2)
        total += weights.gamma * np.sum((u - v) ** 2) + weights.lambda_ * np.sum(u**2 + v**2)
    return (total + np.sum(ties[:, None, :, None] * np.diff(factors, axis=0) ** 2)) / 2


def step(matrices, ties, weights, factors, period, side):
    held = factors[period, 1 - side].astype(float)
    targets = matrices[period].toarray() @ held + weights.gamma * held
    solved, gram = np.empty_like(held), held.T @ held
    for term, target in enumerate(targets):
        diagonal = weights.gamma + weights.lambda_
        for other in {period - 1, period + 1} & set(range(len(factors))):
            tau = ties[min(period, other), term]
            diagonal, target = diagonal + tau, target + tau * factors[other, side, term]
        solved[term] = np.linalg.solve(gram + diagonal * np.eye(len(gram)), target)
    return solved
