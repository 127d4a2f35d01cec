"""The tables that ingest writes."""

import pyarrow as pa

from dpe_spark.lake.store import TIMESTAMP, Table

_ARTICLE = {
    "id": pa.string(),
    "published": TIMESTAMP,
    "modified": TIMESTAMP,
    "section": pa.string(),
    "title": pa.string(),
    "text_hash": pa.string(),
    "characters": pa.int32(),
    "source": pa.string(),
    "position": pa.int64(),
}

# Every record ever read, sorted by `text_hash`. A reject has a `reason` and no hash, and its `text`
# is the record as it was found.
RECORDS = Table(
    "records",
    pa.schema(_ARTICLE | {"read": pa.string(), "text": pa.string(), "reason": pa.string()}),
)

# The readings of files that count, in full under each build. `records` is the build that holds
# their rows, and `read` marks those rows. A `failure` may quote a header or a date, so it is kept
# here, where vacuum erases it once the file is mended, and never in the journal.
FILES = Table(
    "files",
    pa.schema(
        {
            "read": pa.string(),
            "source": pa.string(),
            "size": pa.int64(),
            "file_modified": TIMESTAMP,
            "settings": pa.string(),
            "records": pa.string(),
            "stored": pa.int64(),
            "rejected": pa.int64(),
            "failure": pa.string(),
        }
    ),
)

# The current revision of each article, in full under each build.
ARTICLES = Table("articles", pa.schema(_ARTICLE | {"read": pa.string(), "month": pa.int32()}))

# Every id ever withdrawn, in full under each build.
WITHDRAWN = Table("withdrawn", pa.schema({"id": pa.string()}))
