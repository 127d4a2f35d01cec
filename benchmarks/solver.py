"""An epoch of DW2V, beside the same block steps on scipy.sparse.

    python -m benchmarks.solver LAKE [--model NAME]...

Each model's own matrices and settings are used, and both solvers must reach the same factors.
The peer has BLAS on every core, and unlike ours it does not sum the objective.
"""

import argparse

import numpy as np

import dpe_spark
from benchmarks.counting import best_of
from dpe_spark.settings.train import Training
from dpe_spark.train.blocks import on_all_cores
from dpe_spark.train.scale import weigh_people, weights_for
from dpe_spark.train.solver import Solver, U, V
from dpe_spark.train.starts import starting_factors

REPEATS = 5


def scipy_epoch(matrices, numbers, weights, factors, random):
    for period in random.permutation(len(factors)):
        others = [other for other in (period - 1, period + 1) if 0 <= other < len(factors)]
        for side in (U, V):
            held, diagonal = factors[period, 1 - side], weights.gamma + weights.lambda_
            target = matrices[period] @ held
            target += np.float32(weights.gamma) * held
            for other in others:
                tau = weights.tau / abs(numbers[other] - numbers[period])
                target += np.float32(tau) * factors[other, side]
                diagonal += tau
            inverse = np.linalg.inv(held.T @ held + diagonal * np.eye(held.shape[1]))
            np.matmul(target, inverse.astype(np.float32), out=factors[period, side])


def compare(lake):
    model = lake.model
    settings, people = Training(**model.run.settings["training"]), model.people_count
    matrices = [weigh_people(lake.ppmi(p), people, settings.people_share) for p in lake.periods]
    weights, numbers = weights_for(settings, matrices), model.build("count").facts["period_numbers"]

    with on_all_cores() as blocks:
        factors = starting_factors(matrices, people, settings, weights.gamma, blocks)
        theirs = factors[..., : settings.rank].copy()
        solver, random = (
            Solver(matrices, numbers, weights, factors, blocks),
            np.random.default_rng(0),
        )
        ours, _ = best_of(REPEATS, lambda: solver.epoch(random))
    random = np.random.default_rng(0)
    peer, _ = best_of(REPEATS, lambda: scipy_epoch(matrices, numbers, weights, theirs, random))

    apart = np.linalg.norm(factors[..., : settings.rank] - theirs) / np.linalg.norm(theirs)
    assert apart < 0.01, apart
    cells = sum(matrix.nnz for matrix in matrices)
    print(f"{model.name}: {len(matrices)} periods, {cells:,} cells, rank {settings.rank}")
    print(f"  dpe-spark {ours:.2f} s, scipy.sparse {peer:.2f} s: {peer / ours:.1f} times as fast")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake")
    parser.add_argument("--model", action="append")
    arguments = parser.parse_args()
    for model in arguments.model or ["default"]:
        compare(dpe_spark.open_lake(arguments.lake, model))


if __name__ == "__main__":
    main()
