"""The table that every tagging engine writes."""

import pyarrow as pa

from dpe_spark.lake.store import Table

# One row for each text, with names or without. Its `build` is the tagger's fingerprint, so a
# text is tagged once by each tagger. Offsets are Python's.
TAGS = Table(
    "tags",
    pa.schema(
        {"text_hash": pa.string(), "starts": pa.list_(pa.int32()), "ends": pa.list_(pa.int32())}
    ),
)
