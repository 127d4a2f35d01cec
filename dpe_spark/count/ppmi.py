"""Turn one period's streams into its share of the PPMI matrix."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numba
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpe_spark.count.pairs import PairCounts
from dpe_spark.lake.packing import pack, unpack
from dpe_spark.settings.count import Counting

_ROWS_PER_BATCH = 512


@dataclass(frozen=True)
class Shard:
    """The rows `index`, `index + count`, ... of a period. Frequent terms spread evenly so."""

    period: int
    index: int
    count: int


def ppmi_rows(
    streams: Iterable[pa.RecordBatch], shard: Shard, terms: int, counting: Counting
) -> Iterator[pa.RecordBatch]:
    """Rows of `ppmi`, from all the period's articles."""
    rows = np.arange(shard.index, terms, shard.count, dtype=np.int32)
    pairs = PairCounts(terms, counting.window, rows)
    for articles in streams:
        pairs.add(*unpack(articles["terms"], np.int32))
    pairs.flush()

    offsets, columns, ratios = _ratios_above_one(
        rows, pairs.offsets, pairs.columns, pairs.counts, pairs.uses.astype(np.float64)
    )
    matrix = pa.table(
        {
            "period": np.full(len(rows), shard.period, np.int32),
            "term_id": rows,
            "uses": pairs.uses[rows],
            "columns": pack(columns, offsets),
            "values": pack(np.log(ratios, out=ratios), offsets),
        }
    )
    for batch in matrix.to_batches(_ROWS_PER_BATCH):
        yield batch.filter(batch["uses"].to_numpy() > 0)


@numba.njit(cache=True, error_model="numpy")
def _ratios_above_one(
    rows: NDArray[np.int32],
    offsets: NDArray[np.int64],
    columns: NDArray[np.int32],
    counts: NDArray[np.int64],
    uses: NDArray[np.float64],
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float32]]:
    """The cells where `c(i,j) N / (c(i) c(j))` has a positive logarithm. Overwrites `columns`."""
    kept_offsets, ratios = np.zeros_like(offsets), np.empty(len(columns), np.float32)
    total, kept = uses.sum(), 0
    for row, term in enumerate(rows):
        for cell in range(offsets[row], offsets[row + 1]):
            column = columns[cell]
            columns[kept] = column
            ratios[kept] = counts[cell] * total / (uses[term] * uses[column])
            kept += ratios[kept] > 1
        kept_offsets[row + 1] = kept
    return kept_offsets, columns[:kept], ratios[:kept]
