"""The lake's record of finished builds and runs. Rows that no entry lists do not count."""

from collections.abc import Container, Sequence
from datetime import datetime
from typing import Any, TypeVar

import orjson
import pyarrow as pa
import xxhash
from pydantic import BaseModel

from dpe_spark.errors import DpeError
from dpe_spark.lake.store import Store, Table

FORMAT_VERSION = 1

_ENTRY = pa.schema({"format": pa.int32(), "number": pa.int64(), "entry": pa.string()})
BUILDS = Table("builds", _ENTRY)
RUNS = Table("runs", _ENTRY)
JOURNAL = "journal"

Facts = dict[str, Any]


class Build(BaseModel, frozen=True):
    """One finished step."""

    step: str
    id: str
    """What its rows carry in the column `build`. Each attempt has a new one."""
    key: str
    """A digest of all that went into it. A build with the same key need not be made again."""
    facts: Facts
    """What the step counted and decided."""
    seconds: float


class Run(BaseModel, frozen=True):
    """One finished command, and the builds that its model stood on when it ended."""

    model: str
    started: datetime
    finished: datetime
    settings: Facts
    builds: dict[str, Build]
    versions: dict[str, str]


Entry = TypeVar("Entry", Build, Run)


class Journal:
    """Builds and runs, oldest first, as they stood when this was opened."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.runs = self._read(RUNS, Run)
        self.builds = self._read(BUILDS, Build)

    def build(self, key: str) -> Build | None:
        return next((build for build in reversed(self.builds) if build.key == key), None)

    def last_build(self, step: str) -> Build | None:
        return next((build for build in reversed(self.builds) if build.step == step), None)

    def last_run(self, *, model: str | None = None, step: str = "ingest") -> Run | None:
        """The newest run that got as far as `step`, of one model or of any."""
        runs = (run for run in reversed(self.runs) if model in (None, run.model))
        return next((run for run in runs if step in run.builds), None)

    def add_build(self, build: Build) -> None:
        self._append(BUILDS, self.builds, build)

    def add_run(self, run: Run) -> None:
        self._append(RUNS, self.runs, run)

    def keep_only(self, build_ids: Container[str]) -> None:
        """Forget the other builds, so that no run reuses them, and pack each table's files."""
        self.builds = [build for build in self.builds if build.id in build_ids]
        self._store.replace(BUILDS, JOURNAL, _rows(self.builds))
        self._store.replace(RUNS, JOURNAL, _rows(self.runs))

    def _read(self, table: Table, kind: type[Entry]) -> list[Entry]:
        rows = self._store.read(table, JOURNAL).sort_by("number")
        if (newest := max(rows["format"].to_pylist(), default=0)) > FORMAT_VERSION:
            raise DpeError(
                f"{self._store.root} is in lake format {newest}, and this version reads up to "
                f"{FORMAT_VERSION}. Upgrade dpe-spark."
            )
        return [kind.model_validate_json(entry) for entry in rows["entry"].to_pylist()]

    def _append(self, table: Table, entries: list[Entry], entry: Entry) -> None:
        self._store.append(table, JOURNAL, _rows([entry], first_number=len(entries)))
        entries.append(entry)


def _rows(entries: Sequence[BaseModel], first_number: int = 0) -> pa.Table:
    rows = [
        {"format": FORMAT_VERSION, "number": number, "entry": entry.model_dump_json()}
        for number, entry in enumerate(entries, first_number)
    ]
    return pa.Table.from_pylist(rows, _ENTRY)


def digest(*parts: Any) -> str:
    """A short, stable name for any JSON values."""
    return xxhash.xxh3_64_hexdigest(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS))
