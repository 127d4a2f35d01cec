"""Let a Spark task write its Arrow rows to the lake itself. They count once the driver commits.

Rows that a Python function makes would otherwise be taken apart and put together again in the JVM.
"""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain

import pyarrow as pa
import pyarrow.parquet as pq

from dpe_spark.lake.addresses import open_address
from dpe_spark.lake.store import BUILD, NewFile, Table


@dataclass
class TaskFiles:
    root: str
    build: str
    written: list[NewFile] = field(default_factory=list)

    def write(
        self,
        table: Table,
        parts: Iterable[pa.Table | pa.RecordBatch],
        *,
        build: str | None = None,
        compression: str = "zstd",
        row_group: int = 8192,
    ) -> None:
        """Write one file, unless there are no rows. Each part begins a row group."""
        filled = filter(len, parts)
        if (first := next(filled, None)) is None:
            return
        filesystem, root = open_address(self.root)
        folder, name = f"{BUILD}={build or self.build}", f"part-{uuid.uuid4()}.parquet"
        if filesystem.type_name == "local":
            filesystem.create_dir(f"{root}/{table.name}/{folder}")
        # Packed arrays never repeat, and nothing filters on them.
        plain = [column.name for column in table.schema if column.type != pa.binary()]
        options = {"use_dictionary": plain, "write_statistics": plain, "compression": compression}
        with filesystem.open_output_stream(f"{root}/{table.name}/{folder}/{name}") as file:
            with pq.ParquetWriter(file, table.schema, write_batch_size=64, **options) as writer:
                for part in chain([first], filled):
                    writer.write(part.select(table.schema.names).cast(table.schema), row_group)
            self.written.append(NewFile(table, f"{folder}/{name}", file.tell()))
