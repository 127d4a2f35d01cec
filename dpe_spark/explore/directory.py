"""Everyone in a model, held in memory to be searched at each keystroke."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import fuzz, process

from dpe_spark.ask import names
from dpe_spark.ask.model import Model
from dpe_spark.ask.people import MOST_FIRST, mentions_during
from dpe_spark.errors import InputError, NotFoundError
from dpe_spark.lake.row_groups import RowGroup, in_threads, scan
from dpe_spark.link.tables import PEOPLE, PERSON_ID
from dpe_spark.text.folding import fold

LONGEST_QUERY = 200
_LISTED = ["person_id", "person", "mentions"]
_LOOKUPS_KEPT = 64


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    handle: str
    """What finds them in a form: the name if that is surely theirs, or else what was typed."""
    mentions: int
    by_month: dict[int, int]
    term_id: int | None
    """None for someone too rarely mentioned to have a vector."""


class UnknownPersonError(NotFoundError):
    def __init__(self, message: str, typed: str, candidates: pa.Table) -> None:
        super().__init__(message)
        self.typed, self.candidates = typed, candidates


class _Shelf:
    """Some rows of `people`, laid out to be searched."""

    def __init__(self, rows: pa.Table) -> None:
        keys = rows["keys"].combine_chunks()
        self.people, self.owners = rows.select(_LISTED), pc.list_parent_indices(keys).to_numpy()
        self.keys = pc.binary_join_element_wise("", keys.flatten(), " ")

    def has_key(self, key: str) -> bool:
        return pc.index(self.keys, f" {key}").as_py() >= 0

    def search(self, words: Sequence[str], top: int) -> pa.Table:
        keys, owners = self.keys, self.owners
        for word in words:
            matches = pc.match_substring(keys, f" {word}")
            keys, owners = keys.filter(matches), owners[np.asarray(matches)]
        return self.people.take(np.unique(owners)).sort_by(MOST_FIRST).slice(0, top)


class Directory:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._bearers = lru_cache(_LOOKUPS_KEPT)(partial(names.bearers, model))
        has_terms = "count" in model.run.builds
        ids = model.vocabulary["person_id"].drop_null() if has_terms else pa.array([], pa.string())
        people = model.store.dataset(PEOPLE, model.build("link").id)
        mentions = np.sort(people.to_table(["mentions"])["mentions"].to_numpy())
        self.count = len(mentions)
        self._least = mentions[-names.WELL_KNOWN :][0] if self.count else 0
        """Everyone with so many mentions is in `_known`, as is everyone with a term."""

        def read(group: RowGroup) -> tuple[_Shelf, pa.Table]:
            rows = group.read(*PEOPLE.schema.names)
            is_known = pc.greater_equal(rows["mentions"], self._least)
            return _Shelf(rows), rows.filter(pc.or_(is_known, pc.is_in(rows["person_id"], ids)))

        parts = scan(people, read)
        self._shelves = [shelf for shelf, _ in parts]
        known = pa.concat_tables([PEOPLE.schema.empty_table(), *(rows for _, rows in parts)])
        self._known = known.sort_by(MOST_FIRST)
        self._places = {key: at for at, key in enumerate(self._known["person_id"].to_pylist())}
        self._best_known = _Shelf(self._known.filter(pc.field("mentions") >= self._least))
        self._spellings = [key[1:] for key in self._best_known.keys[: names.WELL_KNOWN].tolist()]
        self.leaders = self._best_known.people
        """The most mentioned people, in order."""

    def person(self, name: str) -> Person:
        """The one person with this id or name, as `ask.names` finds them."""
        if self._known_row(name) is None and not self._may_be_someone(name):
            raise self._unknown(name)
        return self.people([name])[0]

    def people(self, typed: Sequence[str]) -> list[Person]:
        """Those who are not in memory take one scan between them."""
        rows = {name: self._known_row(name) for name in typed}
        others = tuple(name for name, row in rows.items() if row is None)
        found = self._bearers(others) if others else {}
        return [self._person(rows[n] or self._closest(found[n], n), n) for n in typed]

    def search(self, query: str, top: int = 10) -> pa.Table:
        """Names with a word that starts with each word typed; failing that, names spelt alike."""
        if len(query) > LONGEST_QUERY:
            raise InputError(f"A name has at most {LONGEST_QUERY} characters.")
        if not (typed := fold(query)):
            return self.leaders.slice(0, 0)
        words = sorted(set(typed.split()), key=len, reverse=True)
        found = self._best_known.search(words, top)
        if len(found) < top and len(self.leaders) < self.count:
            parts = in_threads(lambda shelf: shelf.search(words, top), self._shelves)
            found = pa.concat_tables(parts).sort_by(MOST_FIRST).slice(0, top)
        return found if len(found) else self._spelt_alike(typed, top)

    def most_mentioned(self, months: range, top: int) -> pa.Table | None:
        """The first people of some months. None if one who is not in memory could be among them."""
        mentions = mentions_during(self._known, months)
        if np.count_nonzero(mentions >= self._least) < top:
            return None
        rows = self._known.select(["person_id", "person"])
        return rows.append_column("mentions", [mentions]).sort_by(MOST_FIRST)[:top]

    def _may_be_someone(self, name: str) -> bool:
        """Spares a misspelt name the scan."""
        key = fold(name)
        return bool(PERSON_ID.fullmatch(name)) or any(s.has_key(key) for s in self._shelves)

    def _known_row(self, name: str) -> names.PersonRow | None:
        if (term_id := names.person_term(self._model, name)) is not None:
            name = self._model.vocabulary["person_id"][term_id].as_py()
        place = self._places.get(name)
        return None if place is None else self._known.slice(place, 1).to_pylist()[0]

    def _closest(self, found: list[names.PersonRow], name: str) -> names.PersonRow:
        try:
            if row := names.closest_person(found, name):
                return row
        except names.SeveralPeopleError:
            choices = pa.Table.from_pylist(found, self.leaders.schema)
            raise UnknownPersonError(
                f"Several people are called “{name}”.", name, choices
            ) from None
        raise self._unknown(name)

    def _unknown(self, name: str) -> UnknownPersonError:
        alike = self.search(name)
        advice = f" Did you mean {alike['person'][0]}?" if len(alike) else ""
        return UnknownPersonError(f"Nobody here is called “{name}”.{advice}", name, alike)

    def _person(self, row: names.PersonRow, typed: str) -> Person:
        term_id = names.person_term(self._model, row["person_id"])
        is_theirs = term_id is not None and names.person_term(self._model, row["person"]) == term_id
        return Person(
            id=row["person_id"],
            name=row["person"],
            handle=row["person"] if is_theirs else typed,
            mentions=row["mentions"],
            by_month=dict(zip(row["months"], row["month_mentions"], strict=True)),
            term_id=term_id if "train" in self._model.run.builds else None,
        )

    def _spelt_alike(self, typed: str, top: int) -> pa.Table:
        scorer = fuzz.ratio if " " in typed else fuzz.partial_ratio
        alike = process.extract(typed, self._spellings, scorer=scorer, limit=top, score_cutoff=75)
        rows = dict.fromkeys(int(self._best_known.owners[at]) for _, _, at in alike)
        return self.leaders.take(pa.array(list(rows), pa.int64()))
