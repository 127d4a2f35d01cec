"""Turn one period's streams into its share of the PPMI matrix."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from dpe_spark.count.pairs import PairCounts
from dpe_spark.count.weighting import Weighting, ratios_above_one
from dpe_spark.lake.packing import pack, unpack

_ROWS_PER_BATCH = 512


@dataclass(frozen=True)
class Shard:
    """The rows `index`, `index + count`, ... of a period. Frequent terms spread evenly so."""

    period: int
    index: int
    count: int


def ppmi_rows(
    streams: Iterable[pa.RecordBatch], shard: Shard, terms: int, weighting: Weighting
) -> Iterator[pa.RecordBatch]:
    """Rows of `ppmi`, from all the period's articles."""
    rows = np.arange(shard.index, terms, shard.count, dtype=np.int32)
    pairs = PairCounts(terms, weighting, rows)
    for articles in streams:
        pairs.add(*unpack(articles["terms"], np.int32))
    pairs.flush()

    cells = pairs.offsets, pairs.columns, pairs.counts
    offsets, columns, ratios = ratios_above_one(rows, cells, pairs.uses.astype(float), weighting)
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
