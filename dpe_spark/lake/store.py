"""Read and append to a lake's Delta tables, with no JVM."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import pyarrow as pa
import pyarrow.dataset as ds
from deltalake import DeltaTable, WriterProperties, write_deltalake
from deltalake.exceptions import TableNotFoundError
from deltalake.transaction import AddAction

from dpe_spark.errors import InputError
from dpe_spark.lake.addresses import deltalake_options, open_address

TIMESTAMP = pa.timestamp("us", "UTC")
BUILD = "build"
# Readers use Parquet's own statistics. Delta's would copy users' text into its log.
TABLE_PROPERTIES = {"delta.dataSkippingNumIndexedCols": "0"}
# Spark reads these as globs, and deltalake as parts of a URL.
_PATTERN_CHARACTERS = set("[]{}*?\\|")


@dataclass(frozen=True)
class Table:
    """A Delta table. Beside its schema it has the partition column `build`: who wrote each row."""

    name: str
    schema: pa.Schema


class NewFile(NamedTuple):
    """A Parquet file that is in its table's folder, and not yet in its log."""

    table: Table
    path: str
    size: int


class Store:
    """A folder or object-store prefix of tables."""

    def __init__(self, address: str | Path) -> None:
        address = str(address).removeprefix("file://")
        self.before_commit: Callable[[], None] = lambda: None
        """A writer that can lose its hold on the lake checks it here."""
        self.is_local = "://" not in address
        self.location = open_address(address.rstrip("/") or "/")
        path = self.location[1]
        if unusable := sorted(set(path) & _PATTERN_CHARACTERS):
            raise InputError(f"A lake's path cannot hold {' or '.join(unusable)}: {path}")
        self.root = path if self.is_local else address.replace("s3://", "s3a://", 1).rstrip("/")

    def address(self, table_name: str) -> str:
        return f"{self.root}/{table_name}"

    def delta_table(self, name: str) -> DeltaTable | None:
        # deltalake would make the folder of a table that is not there.
        if self.is_local and not Path(self.address(name)).is_dir():
            return None
        try:
            return DeltaTable(self.address(name), storage_options=deltalake_options())
        except TableNotFoundError:
            return None

    def files(self, table: Table, builds: str | Sequence[str]) -> list[str]:
        """The committed Parquet files of some builds, relative to the lake's root."""
        if not (delta := self.delta_table(table.name)):
            return []
        wanted = {builds} if isinstance(builds, str) else set(builds)
        return [f"{table.name}/{path}" for path in live_files(delta) if build_of(path) in wanted]

    def dataset(self, table: Table, builds: str | Sequence[str]) -> ds.Dataset:
        """Some builds' rows, to scan or stream. Filters skip row groups by their statistics."""
        return self.dataset_of(table, self.files(table, builds))

    def datasets(self, table: Table, builds: Sequence[str]) -> dict[str, ds.Dataset]:
        """Each of the builds by itself."""
        files = defaultdict(list)
        for path in self.files(table, builds):
            files[build_of(path)].append(path)
        return {build: self.dataset_of(table, paths) for build, paths in files.items()}

    def dataset_of(self, table: Table, files: Sequence[str]) -> ds.Dataset:
        filesystem, root = self.location
        return ds.dataset([f"{root}/{path}" for path in files], table.schema, "parquet", filesystem)

    def bytes_by_build(self, table: Table) -> Counter[str]:
        sizes = Counter[str]()
        if delta := self.delta_table(table.name):
            for file in _added(delta).select(["path", "size_bytes"]).to_pylist():
                sizes[build_of(file["path"])] += file["size_bytes"]
        return sizes

    def read(
        self,
        table: Table,
        builds: str | Sequence[str],
        columns: Sequence[str] | None = None,
        where: ds.Expression | None = None,
    ) -> pa.Table:
        return self.dataset(table, builds).to_table(columns and list(columns), filter=where)

    def append(self, table: Table, build: str, rows: pa.Table, *, row_group: int = 4096) -> None:
        """Commit rows from this process."""
        self._write(table, build, rows, "append", row_group)

    def replace(self, table: Table, build: str, rows: pa.Table) -> None:
        """Commit rows in place of the whole table."""
        self._write(table, build, rows, "overwrite", max(1, len(rows)))

    def commit(self, files: Iterable[NewFile]) -> None:
        """Add files that tasks have written, in one commit for each table."""
        actions, now = defaultdict(list), time.time_ns() // 1_000_000
        for table, path, size in files:
            actions[table].append(AddAction(path, size, {BUILD: build_of(path)}, now, True, "{}"))
        for table, added in actions.items():
            schema = table.schema.append(pa.field(BUILD, pa.string()))
            self.before_commit()
            delta = self.delta_table(table.name) or DeltaTable.create(
                self.address(table.name),
                schema,
                partition_by=[BUILD],
                configuration=TABLE_PROPERTIES,
                storage_options=deltalake_options(),
            )
            delta.create_write_transaction([*added], "append", schema, [BUILD])

    def discard(self, table_name: str, build: str) -> None:
        """Delete a build's files, of which none was committed."""
        filesystem, root = self.location
        filesystem.delete_dir(f"{root}/{table_name}/{BUILD}={build}")

    def _write(
        self,
        table: Table,
        build: str,
        rows: pa.Table,
        mode: Literal["append", "overwrite"],
        row_group: int,
    ) -> None:
        rows = rows.select(table.schema.names).cast(table.schema)
        self.before_commit()
        write_deltalake(
            self.address(table.name),
            rows.append_column(BUILD, pa.repeat(build, len(rows))),
            mode=mode,
            partition_by=[BUILD],
            configuration=TABLE_PROPERTIES,
            storage_options=deltalake_options(),
            writer_properties=WriterProperties(max_row_group_size=row_group),
        )


def live_files(delta: DeltaTable) -> list[str]:
    return sorted(_added(delta)["path"].to_pylist())


def build_of(path: str) -> str:
    return path.split("/")[-2].removeprefix(f"{BUILD}=")


def _added(delta: DeltaTable) -> pa.Table:
    return pa.table(delta.get_add_actions(flatten=True))
