"""The tables that train writes."""

import pyarrow as pa

from dpe_spark.lake.store import Table

# A term's rows of U and V side by side, as float32 bytes, for each period that uses the term.
# Sorted by period and term.
VECTORS = Table(
    "vectors", pa.schema({"period": pa.int32(), "term_id": pa.int32(), "vector": pa.binary()})
)
