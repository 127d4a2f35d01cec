"""The train step: from the lake's PPMI matrices to its vectors. It needs no Spark."""

import logging
import time
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpe_spark.count.matrices import read_ppmi
from dpe_spark.count.vocabulary import read_vocabulary, term_uses
from dpe_spark.lake.context import StepContext
from dpe_spark.lake.journal import Facts
from dpe_spark.lake.packing import pack
from dpe_spark.lake.task_files import TaskFiles
from dpe_spark.train.blocks import on_all_cores
from dpe_spark.train.checkpoints import last_checkpoint, save_checkpoint
from dpe_spark.train.facing import rotation_towards
from dpe_spark.train.product import Floats
from dpe_spark.train.scale import weigh_people, weights_for
from dpe_spark.train.solver import Solver
from dpe_spark.train.spill import spilled
from dpe_spark.train.starts import starting_factors
from dpe_spark.train.tables import VECTORS

log = logging.getLogger(__name__)

# A query for one term, or for people alone, reads whole row groups.
_ROW_GROUP = 1024


def run(context: StepContext) -> Facts:
    store, settings, count = context.store, context.settings.training, context.builds["count"]
    vocabulary = read_vocabulary(store, count)
    used = term_uses(vocabulary).T > 0
    (periods, terms), people = used.shape, count.facts["people"]
    weighed = (
        weigh_people(read_ppmi(store, count, period), people, settings.people_share)
        for period in range(periods)
    )

    with spilled(weighed) as matrices, on_all_cores() as blocks:
        weights, numbers = weights_for(settings, matrices), count.facts["period_numbers"]
        if saved := last_checkpoint(store, context.key, periods, terms, settings.rank):
            factors, objectives = saved
            log.info("train: resuming after epoch %d", len(objectives))
        else:
            factors = starting_factors(matrices, people, settings, weights.gamma, blocks)
            objectives = []
        _fit(context, Solver(matrices, numbers, weights, factors, blocks), objectives)

    factors = factors[..., : settings.rank]
    earlier = context.journal.last_run(model=context.settings.name, step="train")
    rotation = rotation_towards(store, earlier, vocabulary, factors, used) if earlier else None
    files = TaskFiles(store.root, context.build)
    for period, sides in enumerate(factors):
        files.write(VECTORS, _vectors(period, sides, used[period], rotation), compression="none")
    store.commit(files.written)
    return {
        "rank": settings.rank,
        "lambda": weights.lambda_,
        "gamma": weights.gamma,
        "tau": weights.tau,
        "epochs": len(objectives),
        "objectives": objectives,
        "faces": earlier.builds["train"].id if earlier and rotation is not None else None,
    }


def _fit(context: StepContext, solver: Solver, objectives: list[float]) -> None:
    """Run the epochs that remain, and add each one's objective to the list."""
    settings, saved_at = context.settings.training, time.monotonic()
    while True:
        objectives.append(solver.epoch(np.random.default_rng([settings.seed, len(objectives)])))
        log.info("train: epoch %d, objective %.7g", len(objectives), objectives[-1])
        if len(objectives) >= settings.epochs or _has_settled(objectives, settings.tolerance):
            return
        if time.monotonic() - saved_at >= settings.checkpoint_seconds:
            save_checkpoint(context.store, context.key, solver.factors, objectives)
            saved_at = time.monotonic()


def _has_settled(objectives: list[float], tolerance: float) -> bool:
    if not tolerance or len(objectives) < 2:
        return False
    return objectives[-2] - objectives[-1] <= tolerance * objectives[-2]


def _vectors(
    period: int, sides: Floats, used: NDArray[np.bool_], rotation: Floats | None
) -> Iterator[pa.Table]:
    every_term, rank = np.flatnonzero(used), sides.shape[-1]
    for terms in np.split(every_term, range(_ROW_GROUP, len(every_term), _ROW_GROUP)):
        halves = sides.transpose(1, 0, 2)[terms].reshape(-1, rank)
        if rotation is not None:
            halves = halves @ rotation
        vectors = pack(halves.ravel(), np.arange(len(terms) + 1) * 2 * rank)
        yield pa.table({"period": np.full(len(terms), period), "term_id": terms, "vector": vectors})
