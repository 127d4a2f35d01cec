"""DW2V as the paper writes it down: dense, float64 and slow."""

import numpy as np
from scipy.sparse import csr_matrix


def random_matrices(periods, terms, density=0.2, seed=0):
    random = np.random.default_rng(seed)
    shape = (periods, terms, terms)
    upper = np.triu(random.exponential(2, shape) * (random.random(shape) < density))
    return [csr_matrix(y + y.T, dtype=np.float32) for y in upper]


def objective(matrices, numbers, weights, factors):
    factors, total = factors.astype(float), 0
    for y, (u, v) in zip(matrices, factors, strict=True):
        total += np.sum((y.toarray() - u @ v.T) ** 2)
        total += weights.gamma * np.sum((u - v) ** 2) + weights.lambda_ * np.sum(u**2 + v**2)
    moves = np.sum(np.diff(factors, axis=0) ** 2, axis=(1, 2, 3))
    return (total + np.sum(weights.tau / np.diff(numbers) * moves)) / 2


def step(matrices, numbers, weights, factors, period, side):
    held = factors[period, 1 - side].astype(float)
    target = matrices[period].toarray() @ held + weights.gamma * held
    diagonal = weights.gamma + weights.lambda_
    for other in {period - 1, period + 1} & set(range(len(factors))):
        tau = weights.tau / abs(numbers[other] - numbers[period])
        diagonal, target = diagonal + tau, target + tau * factors[other, side]
    return np.linalg.solve(held.T @ held + diagonal * np.eye(held.shape[1]), target.T).T
