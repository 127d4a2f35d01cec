"""Read and append to a lake's Delta tables, with no JVM."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.fs
from deltalake import DeltaTable, WriterProperties, write_deltalake
from deltalake.exceptions import TableNotFoundError

from dpe_spark.errors import InputError

TIMESTAMP = pa.timestamp("us", "UTC")
BUILD = "build"
# Spark reads these as globs, and deltalake as parts of a URL.
_PATTERN_CHARACTERS = set("[]{}*?\\|")


@dataclass(frozen=True)
class Table:
    """A Delta table. Beside its schema it has the partition column `build`: who wrote each row."""

    name: str
    schema: pa.Schema


def open_address(address: str) -> tuple[pyarrow.fs.FileSystem, str]:
    """The file system and path of a local path or an object-store address."""
    if "://" not in address:
        return pyarrow.fs.LocalFileSystem(), str(Path(address).expanduser().resolve())
    return pyarrow.fs.FileSystem.from_uri(address.replace("s3a://", "s3://", 1))


class Store:
    """A folder or object-store prefix of tables."""

    def __init__(self, address: str | Path) -> None:
        address = str(address).removeprefix("file://")
        self.is_local = "://" not in address
        self.root = open_address(address)[1] if self.is_local else address.rstrip("/")
        if unusable := sorted(set(self.root) & _PATTERN_CHARACTERS):
            raise InputError(f"A lake's path cannot hold {' or '.join(unusable)}: {self.root}")

    @cached_property
    def location(self) -> tuple[pyarrow.fs.FileSystem, str]:
        return open_address(self.root)

    def address(self, table: Table) -> str:
        return f"{self.root}/{table.name}"

    def files(self, table: Table, builds: str | Sequence[str]) -> list[str]:
        """The committed Parquet files of some builds, relative to the lake's root."""
        wanted = {builds} if isinstance(builds, str) else set(builds)
        # Delta would make the folder of a table that is not there.
        if self.is_local and not Path(self.address(table)).is_dir():
            return []
        try:
            actions = pa.table(DeltaTable(self.address(table)).get_add_actions(flatten=True))
        except TableNotFoundError:
            return []
        paths = sorted(actions["path"].to_pylist())
        return [f"{table.name}/{path}" for path in paths if _build_of(path) in wanted]

    def dataset(self, table: Table, builds: str | Sequence[str]) -> ds.Dataset:
        """Some builds' rows, to scan or stream. Filters skip row groups by their statistics."""
        filesystem, root = self.location
        paths = [f"{root}/{path}" for path in self.files(table, builds)]
        return ds.dataset(paths, table.schema, "parquet", filesystem)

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
        rows = rows.select(table.schema.names).cast(table.schema)
        write_deltalake(
            self.address(table),
            rows.append_column(BUILD, pa.repeat(build, len(rows))),
            mode="append",
            partition_by=[BUILD],
            writer_properties=WriterProperties(max_row_group_size=row_group),
        )


def _build_of(path: str) -> str:
    return path.partition("/")[0].removeprefix(f"{BUILD}=")
