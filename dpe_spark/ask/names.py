"""Find the person or word that a user means."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.ask.model import Model
from dpe_spark.errors import NotFoundError
from dpe_spark.link.tables import PEOPLE
from dpe_spark.text.folding import fold

# Suggestions come from this many of the most mentioned people.
_SUGGESTED_FROM = 50_000


def find_person(model: Model, name: str) -> dict[str, Any]:
    """The row of `people` with this id or name, whatever its case or accents."""
    if person := _person(model, name):
        return person
    raise _unknown(model, name)


def find_term(model: Model, name: str) -> int:
    """A term's id. Words are lower case, so `may` is the word and `May` a person, if both exist."""
    vocabulary = model.vocabulary
    exact = pc.indices_nonzero(pc.equal(vocabulary["term"], name)).to_pylist()
    if len(exact) == 1:
        return exact[0]
    if person := _person(model, name):
        term_id = pc.index(vocabulary["person_id"], person["person_id"]).as_py()
        if term_id >= 0:
            return term_id
    word = pc.index(vocabulary["term"], name.strip().lower(), start=model.people_count).as_py()
    # A surname is often a word too, and its neighbours would pass for the person's.
    if word >= 0 and not _bearers(vocabulary["term"][: model.people_count], name):
        return word
    if person:
        raise NotFoundError(
            f"{person['person']} has {person['mentions']} mentions, and a vector needs "
            f"{model.build('count').facts['min_count']} in the model's periods. "
            "Lower vocabulary.min_count to include them."
        )
    raise _unknown(model, name)


def find_person_term(model: Model, name: str) -> int:
    """A term's id, where a word of the same spelling will not do."""
    exact = pc.indices_nonzero(pc.equal(model.vocabulary["term"][: model.people_count], name))
    if len(exact) == 1:
        return exact[0].as_py()
    return find_term(model, find_person(model, name)["person_id"])


def suggestions(model: Model, name: str, limit: int = 5) -> list[str]:
    """The best known people who bear the name, then those spelt most like it."""
    from rapidfuzz import fuzz, process

    people = model.store.read(PEOPLE, model.build("link").id, ["person", "mentions"])
    order = [("mentions", "descending"), ("person", "ascending")]
    best_known = people.take(pc.select_k_unstable(people, _SUGGESTED_FROM, order))["person"]
    alike = process.extract(
        name, best_known.to_pylist(), scorer=fuzz.WRatio, processor=fold, score_cutoff=70
    )
    names = _bearers(best_known, name) + [match for match, _, _ in alike]
    return list(dict.fromkeys(names))[:limit]


def _bearers(names: pa.ChunkedArray, name: str) -> list[str]:
    words = set(fold(name).split())
    return [known for known in names.to_pylist() if words and words <= set(fold(known).split())]


def _person(model: Model, name: str) -> dict[str, Any] | None:
    people = model.store.dataset(PEOPLE, model.build("link").id)
    index, key = people.to_table(["person_id", "keys"]).combine_chunks(), fold(name)
    keyed = pc.list_parent_indices(index["keys"]).filter(
        pc.equal(pc.list_flatten(index["keys"]), key)
    )
    ids = [name, *index["person_id"].take(keyed).to_pylist()]
    found = people.to_table(filter=pc.field("person_id").isin(ids)).sort_by("person_id").to_pylist()
    return closest_person(found, name)


def closest_person(found: list[dict[str, Any]], name: str) -> dict[str, Any] | None:
    """The one meant, of the rows of `people` that answer to a name."""
    for closest in (
        [person for person in found if person["person_id"] == name],
        [person for person in found if person["person"] == name],
        [person for person in found if fold(person["person"]) == fold(name)],
    ):
        # People shown alike are one person whose rarer, longer forms the linker kept apart.
        if closest:
            return max(closest, key=lambda person: person["mentions"])
    if len(found) > 1:
        choices = "; ".join(f"{p['person']} (id {p['person_id']!r})" for p in found)
        raise NotFoundError(f"{name!r} could be several people: {choices}. Give an id.")
    return found[0] if found else None


def _unknown(model: Model, name: str) -> NotFoundError:
    near = suggestions(model, name)
    advice = f" Did you mean {' or '.join(near)}?" if near else ""
    return NotFoundError(f"The model {model.name!r} knows nobody called {name!r}.{advice}")
