"""What analyse takes from the trained vectors."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpe_spark.analyse.distance import Floats
from dpe_spark.lake.packing import unpack

_DIMENSIONS = 128


def unit_rows(vectors: Floats) -> Floats:
    """A zero row stays zero."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)


def vector_rows(rows: pa.Table | pa.RecordBatch) -> NDArray[np.float32]:
    return unpack(rows["vector"], np.float32)[0].reshape(len(rows), -1 if len(rows) else 0)


def term_meanings(periods: Iterable[pa.Table], terms: int) -> NDArray[np.float32]:
    """One vector for each term, from each period's rows of `vectors`.

    The sum over periods is centred and partly whitened, so that unrelated terms have a cosine near
    zero whatever the training's rank and settings.
    """
    total = None
    for rows in filter(len, periods):
        vectors = vector_rows(rows)
        total = np.zeros((terms, vectors.shape[1])) if total is None else total
        total[rows["term_id"].to_numpy()] += vectors
    assert total is not None
    centred = unit_rows(total)
    centred -= centred.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    scales = variances[-_DIMENSIONS:].clip(1e-12) ** -0.25
    return unit_rows(centred @ axes[:, -_DIMENSIONS:] * scales).astype(np.float32)


def cosine_distances(changes: pa.Table, people: pa.Table, periods: int) -> Floats:
    """The paper's score for each change, given the people's rows of `vectors`."""
    keys = people["term_id"].to_numpy().astype(np.int64) * periods + people["period"].to_numpy()
    order, firsts = np.argsort(keys), changes["term_id"].to_numpy().astype(np.int64) * periods
    vectors = vector_rows(people)
    before, after = (
        unit_rows(
            vectors[order[np.searchsorted(keys, firsts + changes[c].to_numpy(), sorter=order)]]
        )
        for c in ("since", "period")
    )
    return (1 - np.einsum("ij,ij->i", before, after)).clip(0, 2).astype(float)
