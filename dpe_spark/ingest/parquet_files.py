"""Stream the records of a Parquet file, which may be one of a Delta table's."""

from collections.abc import Iterator
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from dpe_spark.ingest import limits
from dpe_spark.ingest.columns import Columns
from dpe_spark.ingest.records import Record, UnreadableFile
from dpe_spark.ingest.sources import Source, locate
from dpe_spark.lake.store import TIMESTAMP

_BATCH_ROWS = 256
_BATCH_BYTES = 2 << 30
_BUFFER_BYTES = 1 << 20


def read_parquet(source: Source, columns: Columns) -> Iterator[Record]:
    filesystem, path = locate(source.address)
    with pq.ParquetFile(
        filesystem.open_input_file(path),
        buffer_size=_BUFFER_BYTES,
        pre_buffer=False,
        coerce_int96_timestamp_unit="us",
    ) as file:
        # Spark's timestamps are instants, though the file names no zone.
        instants = {column.path for column in file.schema if column.physical_type == "INT96"}
        schema = pa.schema(
            f.with_type(TIMESTAMP) if f.name in instants else f for f in file.schema_arrow
        )
        columns.check_distinct(schema.names)
        # A folder such as `date=2024-05-01` may tell of the delivery, so the file's own word wins.
        own = [column.path for column in file.schema]
        partition = {k: v for k, v in _partition_values(path).items() if columns.is_needed(k, own)}
        position = 0
        for batch in file.iter_batches(_batch_rows(file.metadata), use_threads=False):
            for row in (batch.cast(schema) if instants else batch).to_pylist():
                position += 1
                yield Record(position, partition | row)


def _partition_values(path: str) -> dict[str, str | None]:
    """A partitioned table keeps some columns in its folders' names, as `section=sport`."""
    pairs = (unquote(folder).partition("=") for folder in path.split("/")[:-1])
    return {
        key: None if value == "__HIVE_DEFAULT_PARTITION__" else value
        for key, equals, value in pairs
        if equals
    }


def _batch_rows(metadata: pq.FileMetaData) -> int:
    """A row group stores a repeated value once, so any row may be as large as its whole group."""
    largest = 1
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        if group.total_byte_size > max(1, group.num_rows) * limits.RECORD_CHARACTERS:
            raise UnreadableFile(f"a row is over the limit of {limits.RECORD_CHARACTERS:,} bytes")
        largest = max(largest, group.total_byte_size)
    return max(1, min(_BATCH_ROWS, _BATCH_BYTES // largest))
