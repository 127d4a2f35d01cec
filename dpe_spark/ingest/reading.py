"""Turn one file into rows of `records`."""

import gzip
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

import orjson
import pyarrow as pa
import xxhash

from dpe_spark.ingest.sources import Source
from dpe_spark.ingest.tables import RECORDS
from dpe_spark.settings import Settings


@dataclass
class FileReport:
    """What became of one file."""

    stored: int = 0
    rejected: Counter[str] = field(default_factory=Counter)
    failure: str | None = None


def read_file(source: Source, settings: Settings, report: FileReport) -> Iterator[pa.RecordBatch]:
    """Stream a file's records, leaving `read` empty, and fill in the report."""
    with (gzip.open if source.address.endswith(".gz") else open)(source.address, "rb") as file:
        lines = enumerate(file, 1)
        while chunk := list(islice(lines, 1000)):
            rows = []
            for position, line in chunk:
                record = orjson.loads(line)
                published = datetime.fromisoformat(record["date"])
                rows.append(
                    {
                        "id": record["id"],
                        "published": published.replace(
                            tzinfo=published.tzinfo or settings.timezone
                        ),
                        "section": record.get("section") or None,
                        "title": record.get("title") or None,
                        "text": record["text"],
                        "text_hash": xxhash.xxh3_128_hexdigest(record["text"].encode()),
                        "characters": len(record["text"]),
                        "source": source.address,
                        "position": position,
                    }
                )
            report.stored += len(rows)
            yield pa.RecordBatch.from_pylist(rows, RECORDS.schema)
