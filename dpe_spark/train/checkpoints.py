"""Save the solver's state in the lake, and take it up again after a kill."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.lake.packing import pack, unpack
from dpe_spark.lake.store import Store
from dpe_spark.lake.task_files import TaskFiles
from dpe_spark.train.product import Floats, padded_zeros
from dpe_spark.train.tables import CHECKPOINTS


def save_checkpoint(store: Store, key: str, factors: Floats, objectives: list[float]) -> None:
    files = TaskFiles(store.root, key)
    for period, sides in enumerate(factors):
        row = {
            "epoch": [len(objectives)],
            "objectives": [objectives],
            "period": [period],
            "factors": pack(sides.ravel(), np.array([0, sides.size])),
        }
        files.write(CHECKPOINTS, [pa.table(row)], compression="none")
    store.commit(files.written)


def last_checkpoint(
    store: Store, key: str, periods: int, terms: int, rank: int
) -> tuple[Floats, list[float]] | None:
    """The factors, and the objective after each epoch that made them."""
    saved = store.read(CHECKPOINTS, key, ["objectives"])["objectives"].to_pylist()
    if not saved:
        return None
    objectives = max(saved, key=len)
    factors = padded_zeros(periods, 2, terms, rank)
    for period, sides in enumerate(factors):
        where = (pc.field("epoch") == len(objectives)) & (pc.field("period") == period)
        rows = store.read(CHECKPOINTS, key, ["factors"], where)
        sides[:] = unpack(rows["factors"][:1], np.float32)[0].reshape(sides.shape)
    return factors, objectives
