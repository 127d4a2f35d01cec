"""A finished model: its periods, vocabulary and vectors."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpe_spark.count.tables import VOCABULARY
from dpe_spark.errors import NotFoundError
from dpe_spark.lake.journal import Build, Journal, Run
from dpe_spark.lake.packing import unpack
from dpe_spark.lake.store import Store
from dpe_spark.periods import MONTHS_IN, PeriodLength
from dpe_spark.train.tables import VECTORS

_EVERY_TERM = pc.scalar(True)


@dataclass(frozen=True)
class Space:
    """The terms that one period uses, rising, and their vectors at unit length."""

    term_ids: NDArray[np.int32]
    vectors: NDArray[np.float32]


class Model:
    """The builds of a model's last finished run. Later runs do not change what it answers."""

    def __init__(self, store: Store, journal: Journal, name: str) -> None:
        self.store, self.journal, self.name = store, journal, name
        self.space = lru_cache(maxsize=4)(self._space)

    @cached_property
    def run(self) -> Run:
        # A model that was once trained outlasts a later `dpe ingest` or `dpe link` by itself.
        journal = self.journal
        run = journal.last_run(model=self.name, step="train") or journal.last_run(model=self.name)
        if run is None:
            models = ", ".join(sorted({run.model for run in journal.runs}))
            raise NotFoundError(f"The lake has no model {self.name!r}. It has: {models}.")
        return run

    @property
    def latest_ingest(self) -> Build:
        """The lake's articles as they are now, which may be newer than this model."""
        return self.journal.runs[-1].builds["ingest"]

    def build(self, step: str) -> Build:
        if step not in self.run.builds:
            raise NotFoundError(
                f"The model {self.name!r} has not been through the {step} step. Run `dpe run`."
            )
        return self.run.builds[step]

    @property
    def period_length(self) -> PeriodLength:
        return self.run.settings["periods"]["length"]

    @property
    def periods(self) -> list[str]:
        return self.build("count").facts["periods"]

    def period(self, label: str | int) -> int:
        """A period's place in `periods`."""
        wanted = str(label).strip().upper()
        if wanted in self.periods:
            return self.periods.index(wanted)
        thin = wanted in self.build("count").facts["left_out"]
        problem = (
            f"{wanted} has too little text to embed" if thin else f"There is no period {label}"
        )
        raise NotFoundError(f"{problem}. The model has {', '.join(self.periods)}.")

    def months(self, period: int) -> range:
        length = MONTHS_IN[self.period_length]
        first = self.build("count").facts["period_numbers"][period] * length
        return range(first, first + length)

    @cached_property
    def vocabulary(self) -> pa.Table:
        """Rows of `vocabulary`, in matrix order: people, then words."""
        return self.store.read(VOCABULARY, self.build("count").id).sort_by("term_id")

    @cached_property
    def uses(self) -> NDArray[np.int64]:
        """A count for each term and period."""
        return pc.list_flatten(self.vocabulary["uses"]).to_numpy().reshape(-1, len(self.periods))

    @property
    def people_count(self) -> int:
        """Terms with an id below this are people."""
        return self.build("count").facts["people"]

    def vector(self, term_id: int, period: int) -> NDArray[np.float32]:
        self.require_presence(term_id, period)
        return self.stored_vectors(period, pc.field("term_id") == term_id)[1][0].copy()

    def require_presence(self, term_id: int, period: int) -> None:
        if not self.uses[term_id, period]:
            present = ", ".join(self.periods[p] for p in np.flatnonzero(self.uses[term_id]))
            raise NotFoundError(
                f"{self.vocabulary['term'][term_id]} is absent from {self.periods[period]}, "
                f"and appears in {present}."
            )

    def _space(self, period: int, people_only: bool = False) -> Space:
        stop = self.people_count if people_only else len(self.vocabulary)
        term_ids, vectors = self.stored_vectors(period, pc.field("term_id") < stop)
        return Space(term_ids, unit_length(vectors))

    def stored_vectors(
        self, period: int, which: pc.Expression = _EVERY_TERM
    ) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """Those of the terms that a period uses, and their vectors as trained."""
        where = (pc.field("period") == period) & which
        rows = self.store.read(VECTORS, self.build("train").id, where=where).sort_by("term_id")
        width = -1 if len(rows) else 2 * self.build("train").facts["rank"]
        values, _ = unpack(rows["vector"], np.float32)
        return rows["term_id"].to_numpy(), values.reshape(len(rows), width)


def unit_length(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """A zero vector stays zero, and so is like nothing."""
    lengths: Any = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return vectors / (lengths + (lengths == 0))
