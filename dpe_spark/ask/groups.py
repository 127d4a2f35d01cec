"""Groups of people to contrast: by their pronouns, or by a list of names."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.analyse.tables import ALL_PERIODS, PROFILES
from dpe_spark.ask.model import Model
from dpe_spark.ask.names import find_person
from dpe_spark.link.tables import PEOPLE
from dpe_spark.text.folding import fold

# A pronoun must lead the other by this ratio, and by two standard errors of an even split.
_MIN_RATIO = 2


def pronouns(model: Model) -> pa.Table:
    """How many articles use each pronoun for each person. `pronoun` is null if that is unclear."""
    where = pc.field("period") == ALL_PERIODS
    rows = model.store.read(PROFILES, model.build("analyse").id, ["term_id", "he", "she"], where)
    rows = rows.sort_by("term_id")
    he, she = rows["he"].to_numpy(), rows["she"].to_numpy()
    fewer, more = np.minimum(he, she), np.maximum(he, she)
    is_clear = (more > _MIN_RATIO * fewer) & (more - fewer >= 2 * np.sqrt(he + she))
    return pa.table(
        {
            "person": model.vocabulary["term"].take(rows["term_id"]),
            "pronoun": pa.array(np.where(she > he, "she", "he"), pa.string(), mask=~is_clear),
            "she": she,
            "he": he,
            "person_id": model.vocabulary["person_id"].take(rows["term_id"]),
        }
    )


def term_ids(model: Model, names: Iterable[str]) -> dict[str, int | None]:
    """Look many people up in one scan. None is for someone too rare to have a term.

    A name that the lake does not know is left out.
    """
    people = model.vocabulary.slice(0, model.people_count)
    terms = {person_id: term for term, person_id in enumerate(people["person_id"].to_pylist())}
    names = list(names)
    bearers = _bearers(model, [name for name in names if name not in terms])
    found: dict[str, int | None] = {}
    for name in names:
        ids = {name} if name in terms else bearers[name] or bearers[fold(name)]
        if ids:
            found[name] = terms.get(
                min(ids) if len(ids) == 1 else find_person(model, name)["person_id"]
            )
    return found


def _bearers(model: Model, names: list[str]) -> defaultdict[str, set[str]]:
    """The ids of the people with each of these ids or folded names."""
    bearers = defaultdict(set)
    if names:
        people = model.store.read(PEOPLE, model.build("link").id, ["person_id", "keys"])
        ids, keys = (column.combine_chunks() for column in people.columns)
        owners = pa.concat_arrays([ids, ids.take(pc.list_parent_indices(keys))])
        index = pa.table({"key": pa.concat_arrays([ids, keys.flatten()]), "id": owners})
        for row in index.filter(pc.field("key").isin([*names, *map(fold, names)])).to_pylist():
            bearers[row["key"]].add(row["id"])
    return bearers
