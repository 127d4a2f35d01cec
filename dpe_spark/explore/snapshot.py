"""A lake held open for many questions, and opened again when its runs change."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TypeVar

import pyarrow.dataset as ds

from dpe_spark.ask.lake import Lake, open_lake
from dpe_spark.ask.model import Model
from dpe_spark.ask.vectors import Space
from dpe_spark.explore.views import MOST_PERIODS, Views
from dpe_spark.lake.journal import RUNS
from dpe_spark.lake.store import Store, Table

Answer = TypeVar("Answer")


class _SettledStore(Store):
    """A finished build never changes, so its file list and Parquet footers are read once."""

    def __init__(self, address: str | Path) -> None:
        super().__init__(address)
        self._datasets: dict[tuple[str, ...], ds.Dataset] = {}

    def dataset(self, table: Table, builds: str | Sequence[str]) -> ds.Dataset:
        key = (table.name, builds) if isinstance(builds, str) else (table.name, *builds)
        if key not in self._datasets:
            self._datasets[key] = super().dataset(table, builds)
        return self._datasets[key]


class _ResidentModel(Model):
    """Keeps in memory all the vectors that one page needs."""

    def __init__(self, address: str | Path, name: str) -> None:
        super().__init__(_SettledStore(address), open_lake(address, name).model.journal, name)

    @cached_property
    def kept_spaces(self) -> Callable[[int, int], Space]:
        # Every period's people, and some periods' words.
        return lru_cache(len(self.periods) + MOST_PERIODS)(self.vectors.space)


def open_snapshot(address: str | Path, model: str) -> Views:
    return Views(Lake(_ResidentModel(address, model)))


def _carry_over(earlier: Views, later: Views) -> None:
    """Most runs leave a given model as it was, and its names and vectors are slow to read."""
    if later.has("train") and earlier.model.run.builds == later.model.run.builds:
        later.directory = earlier.directory
        later.model.kept_spaces = earlier.model.kept_spaces


class LiveLake:
    """Runs, withdrawals and vacuums each commit to `runs`, so its version tells of them all."""

    def __init__(self, address: str | Path, model: str) -> None:
        self._address, self._model = address, model
        self._store, self._lock = Store(address), threading.Lock()
        self._version, self._views = self._runs_version(), open_snapshot(address, model)

    def ask(self, question: Callable[[Views], Answer]) -> Answer:
        try:
            return question(self._current())
        except FileNotFoundError:
            # A vacuum goes on rewriting files after its commit to `runs`.
            return question(self._current(is_stale=True))

    def _current(self, *, is_stale: bool = False) -> Views:
        with self._lock:
            if (version := self._runs_version()) != self._version or is_stale:
                views = open_snapshot(self._address, self._model)
                _carry_over(self._views, views)
                # The old vectors go before the new are read.
                self._version, self._views = version, views
                views.load()
            return self._views

    def _runs_version(self) -> tuple[object, int] | None:
        """With the table's id, since a lake can be deleted and built again."""
        runs = self._store.delta_table(RUNS.name)
        return (runs.metadata().id, runs.version()) if runs else None
