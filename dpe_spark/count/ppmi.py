"""Turn one period's streams into its share of the PPMI matrix."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from dpe_spark.count.pairs import PairCounts
from dpe_spark.count.weighting import Weighting, ratios_above_one
from dpe_spark.lake.packing import pack, unpack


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
    pairs = PairCounts(terms, weighting, np.arange(shard.index, terms, shard.count, dtype=np.int32))
    for articles in streams:
        pairs.add(*unpack(articles["terms"], np.int32))
    uses = pairs.uses
    float_uses = uses.astype(float)
    for rows, counts in pairs.finish():
        cells = counts.indptr, counts.indices, counts.data
        offsets, columns, ratios = ratios_above_one(rows, cells, float_uses, weighting)
        batch = pa.record_batch(
            {
                "period": np.full(len(rows), shard.period, np.int32),
                "term_id": rows,
                "uses": uses[rows],
                "columns": pack(columns, offsets),
                "values": pack(np.log(ratios, out=ratios), offsets),
            }
        )
        yield batch.filter(uses[rows] > 0)
