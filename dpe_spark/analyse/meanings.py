"""What analyse takes from the trained vectors."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpe_spark.lake.packing import unpack
from dpe_spark.lengths import unit_length

_DIMENSIONS = 128
# So many vectors stay in the processor's cache while they are added.
_ROWS_AT_ONCE = 256


def vector_rows(rows: pa.Table | pa.RecordBatch) -> NDArray[np.float32]:
    return unpack(rows["vector"], np.float32)[0].reshape(len(rows), -1 if len(rows) else 0)


def term_meanings(periods: Iterable[pa.Table], terms: int) -> NDArray[np.float32]:
    """One vector for each term, from each period's rows of `vectors`.

    The sum over periods is centred and partly whitened, so that unrelated terms have a cosine near
    zero whatever the training's rank and settings.
    """
    total = None
    batches = (rows for period in periods for rows in period.to_batches(_ROWS_AT_ONCE))
    for rows in filter(len, batches):
        vectors = vector_rows(rows)
        total = np.zeros((terms, vectors.shape[1])) if total is None else total
        total[rows["term_id"].to_numpy()] += vectors
    assert total is not None
    centred = unit_length(total)
    centred -= centred.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    scales = variances[-_DIMENSIONS:].clip(1e-12) ** -0.25
    return unit_length(centred @ axes[:, -_DIMENSIONS:] * scales).astype(np.float32)


def cosine_distances(changes: pa.Table, periods: Iterable[pa.Table]) -> NDArray[np.float64]:
    """The paper's score for each change, from the people's rows of `vectors` in each period."""
    people, since, until = (changes[c].to_numpy() for c in ("term_id", "since", "period"))
    distances = np.zeros(len(changes))
    earlier: dict[int, NDArray[np.float64]] = {}
    for period, rows in enumerate(periods):
        vectors = unit_length(vector_rows(rows).astype(float))
        now = dict(zip(rows["term_id"].to_pylist(), vectors, strict=True))
        for row in np.flatnonzero(until == period):
            distances[row] = 1 - earlier[people[row]] @ now[people[row]]
        earlier |= {person: now[person].copy() for person in people[since == period]}
    return distances.clip(0, 2)
