"""Read one period's PPMI matrix, with no JVM."""

import numpy as np
import pyarrow.compute as pc
from scipy.sparse import csr_matrix

from dpe_spark.count.tables import PPMI
from dpe_spark.lake.journal import Build
from dpe_spark.lake.packing import unpack
from dpe_spark.lake.store import Store


def read_ppmi(store: Store, count: Build, period: int) -> csr_matrix:
    size = count.facts["terms"]
    rows = store.read(PPMI, count.id, where=pc.field("period") == period)
    # One shard's rows are in order already, and sorting would copy every cell twice.
    if (np.diff(rows["term_id"].to_numpy()) < 0).any():
        rows = rows.sort_by("term_id")
    columns, offsets = unpack(rows["columns"], np.int32)
    values, _ = unpack(rows["values"], np.float32)
    row_starts = offsets[np.searchsorted(rows["term_id"].to_numpy(), np.arange(size + 1))]
    return csr_matrix((values, columns, row_starts), shape=(size, size))
