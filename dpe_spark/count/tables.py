"""The tables that count writes.

`period` is a place in the build's fact `periods`, which holds the labels in order of time.
Arrays are stored as little-endian bytes, which Spark copies whole and Arrow reads in place.
"""

import pyarrow as pa

from dpe_spark.lake.store import TIMESTAMP, Table

# People come first. `person_id` is null for a word, and `uses` has a count for each period.
VOCABULARY = Table(
    "vocabulary",
    pa.schema(
        {
            "term_id": pa.int32(),
            "term": pa.string(),
            "person_id": pa.string(),
            "uses": pa.list_(pa.int64()),
        }
    ),
)

# Each article as int32 term ids, with UNKNOWN for a token outside the vocabulary.
STREAMS = Table(
    "streams",
    pa.schema(
        {
            "article_id": pa.string(),
            "published": TIMESTAMP,
            "section": pa.string(),
            "period": pa.int32(),
            "terms": pa.binary(),
        }
    ),
)
UNKNOWN = -1

# A matrix row for each term that the period uses: int32 `columns`, rising, and float32 `values`.
PPMI = Table(
    "ppmi",
    pa.schema(
        {
            "period": pa.int32(),
            "term_id": pa.int32(),
            "uses": pa.int64(),
            "columns": pa.binary(),
            "values": pa.binary(),
        }
    ),
)
