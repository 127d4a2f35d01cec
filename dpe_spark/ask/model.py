"""A finished model: its periods, vocabulary and vectors."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property, lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpe_spark.ask.vectors import Space, Vectors
from dpe_spark.count.vocabulary import read_vocabulary, term_uses
from dpe_spark.errors import NotFoundError
from dpe_spark.ingest.stored import withdrawn_ids
from dpe_spark.lake.journal import Build, Journal, Run
from dpe_spark.lake.store import Store
from dpe_spark.periods import MONTHS_IN, PeriodLength, period_label
from dpe_spark.text.folding import fold
from dpe_spark.train.tables import VECTORS

_SPACES_KEPT = 4


class Model:
    """The builds of a model's last finished run. Later runs do not change what it answers."""

    def __init__(self, store: Store, journal: Journal, name: str) -> None:
        self.store, self.journal, self.name = store, journal, name
        self.names_found: dict[str, int] = {}
        """The terms of names that took a scan of `people` to find."""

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

    @cached_property
    def not_withdrawn(self) -> pc.Expression:
        """Every reader of a table with an `article_id` must filter it by this."""
        return ~pc.field("article_id").isin(withdrawn_ids(self.store, self.latest_ingest))

    def build(self, step: str) -> Build:
        if step not in self.run.builds:
            raise NotFoundError(
                f"The model {self.name!r} has not been through the {step} step. "
                "Run `dpe run` with its settings."
            )
        return self.run.builds[step]

    def trained_alike(self) -> list["Model"]:
        """The lake's other models that have vectors for the same periods."""
        trained = {run.model for run in self.journal.runs if "train" in run.builds} - {self.name}
        others = (Model(self.store, self.journal, name) for name in sorted(trained))
        return [other for other in others if other.periods == self.periods]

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

    def period_labels(self, months: pa.ChunkedArray) -> pa.Array:
        """The period of each month, whether or not the model has it."""
        encoded, length = months.combine_chunks().dictionary_encode(), self.period_length
        labels = [period_label(m // MONTHS_IN[length], length) for m in encoded.dictionary.tolist()]
        return pa.array(labels, pa.string()).take(encoded.indices)

    @cached_property
    def vocabulary(self) -> pa.Table:
        return read_vocabulary(self.store, self.build("count"))

    @cached_property
    def terms(self) -> list[str]:
        return self.vocabulary["term"].to_pylist()

    @cached_property
    def term_ids(self) -> dict[str, int]:
        """By each person's id, and by each spelling that only one term has."""
        ids = self.vocabulary["person_id"][: self.people_count].to_pylist()
        return _unique_places(self.terms) | _unique_places(ids)

    @cached_property
    def folded_people(self) -> dict[str, int]:
        """The terms of people, by each folded name that only one of them has."""
        return _unique_places([fold(name) for name in self.terms[: self.people_count]])

    @cached_property
    def uses(self) -> NDArray[np.int64]:
        """A count for each term and period."""
        return np.asfortranarray(term_uses(self.vocabulary))

    @property
    def people_count(self) -> int:
        """Terms with an id below this are people."""
        return self.build("count").facts["people"]

    def term_count(self, people_only: bool) -> int:
        return self.people_count if people_only else len(self.vocabulary)

    @cached_property
    def vectors(self) -> Vectors:
        train = self.build("train")
        return Vectors(self.store.dataset(VECTORS, train.id), 2 * train.facts["rank"])

    def space(self, period: int, people_only: bool = False) -> Space:
        return self.kept_spaces(period, self.term_count(people_only))

    @cached_property
    def kept_spaces(self) -> Callable[[int, int], Space]:
        return lru_cache(_SPACES_KEPT)(self.vectors.space)

    def vector(self, term_id: int, period: int) -> NDArray[np.float32]:
        self.require_presence(term_id, period)
        _, vectors = self.vectors.stored(period, pc.field("term_id") == term_id)
        return vectors[0].copy()

    def periods_using(self, term_id: int) -> list[int]:
        return np.flatnonzero(self.uses[term_id]).tolist()

    def require_presence(self, term_id: int, period: int) -> None:
        if not self.uses[term_id, period]:
            present = ", ".join(self.periods[p] for p in self.periods_using(term_id))
            raise NotFoundError(
                f"{self.vocabulary['term'][term_id]} is absent from {self.periods[period]}, "
                f"and appears in {present}."
            )


def _unique_places(keys: list[str]) -> dict[str, int]:
    counts = Counter(keys)
    return {key: place for place, key in enumerate(keys) if counts[key] == 1}
