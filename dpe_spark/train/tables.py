"""The tables that train writes."""

import pyarrow as pa

from dpe_spark.lake.store import Table

# A term's rows of U and V side by side, as float32 bytes, for each period that uses the term.
# Sorted by period and term.
VECTORS = Table(
    "vectors", pa.schema({"period": pa.int32(), "term_id": pa.int32(), "vector": pa.binary()})
)

# The solver's state after an epoch, in one commit, under the step's key and not its build id.
# `factors` is a period's U and V as the solver holds them. No finished run needs these rows.
CHECKPOINTS = Table(
    "checkpoints",
    pa.schema(
        {
            "epoch": pa.int32(),
            "objectives": pa.list_(pa.float64()),
            "period": pa.int32(),
            "factors": pa.binary(),
        }
    ),
)
