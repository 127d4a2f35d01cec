"""Everyone in a model, held in memory to be searched at each keystroke."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import fuzz, process

from dpe_spark.ask.model import Model
from dpe_spark.errors import InputError, NotFoundError
from dpe_spark.link.tables import PEOPLE
from dpe_spark.text.folding import fold

LONGEST_QUERY = 200
# Misspellings are matched against this many names of the most mentioned people.
_WELL_KNOWN = 20_000


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    handle: str
    """What finds them: the name, or the id if the name is shared."""
    mentions: int
    by_month: dict[int, int]
    term_id: int | None
    """None for someone too rarely mentioned to have a vector."""


class UnknownPersonError(NotFoundError):
    def __init__(self, message: str, typed: str, candidates: pa.Table) -> None:
        super().__init__(message)
        self.typed, self.candidates = typed, candidates


class Directory:
    def __init__(self, model: Model) -> None:
        rows = model.store.read(PEOPLE, model.build("link").id)
        self._rows = rows.sort_by([("mentions", "descending"), ("person_id", "ascending")])
        self.people = self._rows.select(["person_id", "person", "mentions"])
        keys = self._rows["keys"].combine_chunks()
        self._keys, self._owners = keys.flatten(), pc.list_parent_indices(keys).to_numpy()
        self._spaced_keys = pc.binary_join_element_wise("", self._keys, " ")
        self._well_known = self._keys[:_WELL_KNOWN].to_pylist()
        has_vectors = "train" in model.run.builds
        ids = model.vocabulary["person_id"].drop_null().to_pylist() if has_vectors else []
        self._term_ids = {person_id: term_id for term_id, person_id in enumerate(ids)}

    def person(self, name: str) -> Person:
        """The one person with this id or name."""
        bearers = self._with("person_id", name) or self._with("person", name)
        bearers = bearers or self._owners[np.asarray(pc.equal(self._keys, fold(name)))].tolist()
        if len(bearers) > 1:
            raise UnknownPersonError(
                f"Several people are called “{name}”.", name, self._at(bearers)
            )
        if not bearers:
            alike = self.search(name)
            advice = f" Did you mean {alike['person'][0]}?" if len(alike) else ""
            raise UnknownPersonError(f"Nobody here is called “{name}”.{advice}", name, alike)
        [row] = self._rows.slice(bearers[0], 1).to_pylist()
        is_unique = len(self._with("person", row["person"])) == 1
        return Person(
            id=row["person_id"],
            name=row["person"],
            handle=row["person" if is_unique else "person_id"],
            mentions=row["mentions"],
            by_month=dict(zip(row["months"], row["month_mentions"], strict=True)),
            term_id=self._term_ids.get(row["person_id"]),
        )

    def search(self, query: str, top: int = 10) -> pa.Table:
        """Names with a word that starts with each word typed; failing that, names spelt alike."""
        if len(query) > LONGEST_QUERY:
            raise InputError(f"A name has at most {LONGEST_QUERY} characters.")
        if not (typed := fold(query)):
            return self.people.slice(0, 0)
        keys, owners = self._spaced_keys, self._owners
        for word in set(typed.split()):
            matches = pc.match_substring(keys, f" {word}")
            keys, owners = keys.filter(matches), owners[np.asarray(matches)]
        return self._at(np.unique(owners)[:top].tolist() or self._spelt_alike(typed, top))

    def _with(self, column: str, value: str) -> list[int]:
        return np.flatnonzero(pc.equal(self._rows[column], value)).tolist()

    def _at(self, rows: list[int]) -> pa.Table:
        return self.people.take(pa.array(rows, pa.int64()))

    def _spelt_alike(self, typed: str, top: int) -> list[int]:
        scorer = fuzz.ratio if " " in typed else fuzz.partial_ratio
        alike = process.extract(typed, self._well_known, scorer=scorer, limit=top, score_cutoff=75)
        return list(dict.fromkeys(int(self._owners[at]) for _, _, at in alike))
