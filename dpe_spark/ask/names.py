"""Find the person or word that a user means."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.ask.model import Model
from dpe_spark.ask.people import MOST_FIRST, leaders
from dpe_spark.errors import NotFoundError
from dpe_spark.lake.row_groups import Places, RowGroup, find, holding
from dpe_spark.link.tables import PEOPLE, PERSON_ID
from dpe_spark.text.folding import fold

# A row of `people`.
PersonRow = dict[str, Any]

# Misspellings are matched against this many of the most mentioned people.
WELL_KNOWN = 20_000


class SeveralPeopleError(NotFoundError):
    def __init__(self, name: str, people: Sequence[PersonRow]) -> None:
        choices = "; ".join(f"{p['person']} (id {p['person_id']!r})" for p in people)
        super().__init__(f"{name!r} could be several people: {choices}. Give an id.")


def find_person(model: Model, name: str) -> PersonRow:
    """The person with this id or name, whatever its case or accents."""
    if person := _person(model, name):
        return person
    raise _unknown(model, name)


def find_person_id(model: Model, name: str) -> str:
    if (term_id := person_term(model, name)) is not None:
        return model.vocabulary["person_id"][term_id].as_py()
    return find_person(model, name)["person_id"]


def find_term(model: Model, name: str) -> int:
    """A term's id. Words are lower case, so `may` is the word and `May` a person, if both exist."""
    if (term_id := model.term_ids.get(name)) is not None:
        return term_id
    if name not in model.names_found:
        model.names_found[name] = _term_spelt_otherwise(model, name)
    return model.names_found[name]


def find_person_term(model: Model, name: str) -> int:
    """A term's id, where a word of the same spelling will not do."""
    if (term_id := person_term(model, name)) is not None:
        return term_id
    return _term_of(model, find_person(model, name))


def person_term(model: Model, name: str) -> int | None:
    """The term of the person with this id or name, or this name in lower case. It takes no scan."""
    if "count" not in model.run.builds:
        return None
    if (term_id := model.term_ids.get(name)) is not None:
        return term_id if term_id < model.people_count else None
    return model.folded_people.get(fold(name)) if name.islower() else None


def bearers(model: Model, names: Collection[str]) -> dict[str, list[PersonRow]]:
    """The people who answer to each id or name, most mentioned first, from one scan."""
    terms = {name: person_term(model, name) for name in names}
    ids = {
        n: n if t is None else model.vocabulary["person_id"][t].as_py() for n, t in terms.items()
    }
    keys = {n: fold(n) for n, t in terms.items() if t is None and not PERSON_ID.fullmatch(n)}
    # Someone with a term has at least as many mentions as uses, which rules out most row groups.
    fewest = min((0 if t is None else model.uses[t].sum() for t in terms.values()), default=0)
    likely_ids = [key for name, key in ids.items() if name not in keys]
    rows = _people_with(model, likely_ids, keys.values(), fewest) if names else []
    by_id, by_key = {row["person_id"]: row for row in rows}, defaultdict(list)
    for row in rows:
        for key in row["keys"]:
            by_key[key].append(row)
    return {
        name: [by_id[ids[name]]] if ids[name] in by_id else by_key[keys.get(name)] for name in terms
    }


def closest_person(found: list[PersonRow], name: str) -> PersonRow | None:
    """The one meant, of those who answer to a name. Of people shown alike, the most mentioned."""
    for closest in (
        [person for person in found if person["person_id"] == name],
        [person for person in found if person["person"] == name],
        [person for person in found if fold(person["person"]) == fold(name)],
    ):
        if closest:
            return max(closest, key=lambda person: person["mentions"])
    if len(found) > 1:
        raise SeveralPeopleError(name, found)
    return found[0] if found else None


def suggestions(model: Model, name: str, limit: int = 5) -> list[str]:
    """The best known people who bear the name, then those spelt most like it."""
    from rapidfuzz import fuzz, process

    known = leaders(model, None, WELL_KNOWN, "person")["person"].to_pylist()
    folded = list(map(fold, known))
    alike = process.extract(fold(name), folded, scorer=fuzz.WRatio, score_cutoff=70)
    places = _with_words(folded, name) + [place for _, _, place in alike]
    return list(dict.fromkeys(known[place] for place in places))[:limit]


def _people_with(
    model: Model, ids: Sequence[str], keys: Iterable[str], fewest_mentions: int
) -> list[PersonRow]:
    with_id, wanted = holding("person_id", ids), pa.array(keys, pa.string())

    def matching(group: RowGroup) -> Places:
        if not len(wanted):
            return with_id(group)
        own = group.read("keys")["keys"]
        keyed = pc.list_parent_indices(own).filter(pc.is_in(pc.list_flatten(own), wanted))
        return np.union1d(keyed, with_id(group))

    people = model.store.dataset(PEOPLE, model.build("link").id)
    rows = find(people, matching, PEOPLE.schema.names, pc.field("mentions") >= fewest_mentions)
    return rows.sort_by(MOST_FIRST).to_pylist()


def _person(model: Model, name: str) -> PersonRow | None:
    return closest_person(bearers(model, [name])[name], name)


def _term_spelt_otherwise(model: Model, name: str) -> int:
    if (term_id := person_term(model, name)) is not None:
        return term_id
    person = _person(model, name)
    if person and person["person_id"] in model.term_ids:
        return _term_of(model, person)
    terms, people = model.vocabulary["term"], model.people_count
    word = pc.index(terms, name.strip().lower(), start=people).as_py()
    # A surname is often a word too, and its neighbours would pass for the person's.
    if word >= 0 and not _with_words(map(fold, terms[:people].to_pylist()), name):
        return word
    if person:
        return _term_of(model, person)
    raise _unknown(model, name)


def _term_of(model: Model, person: PersonRow) -> int:
    if person["person_id"] not in model.term_ids:
        raise NotFoundError(
            f"{person['person']} has {person['mentions']} mentions, and a vector needs "
            f"{model.build('count').facts['min_count']} in the model's periods. "
            "Lower vocabulary.min_count to include them."
        )
    return model.term_ids[person["person_id"]]


def _with_words(folded: Iterable[str], name: str) -> list[int]:
    """The places of the folded names that have every word of this one."""
    words = set(fold(name).split())
    return [place for place, known in enumerate(folded) if words and words <= set(known.split())]


def _unknown(model: Model, name: str) -> NotFoundError:
    near = suggestions(model, name)
    advice = f" Did you mean {' or '.join(near)}?" if near else ""
    return NotFoundError(f"The model {model.name!r} knows nobody called {name!r}.{advice}")
