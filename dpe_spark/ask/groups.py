"""Groups of people to contrast: by their pronouns, or by a list of names."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.analyse.tables import ALL_PERIODS, PROFILES
from dpe_spark.ask.model import Model
from dpe_spark.ask.names import bearers, closest_person, person_term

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
    terms = {name: person_term(model, name) for name in names}
    unsure = [name for name, term_id in terms.items() if term_id is None]
    for name, found in bearers(model, unsure).items():
        if person := closest_person(found, name):
            terms[name] = person_term(model, person["person_id"])
        else:
            del terms[name]
    return terms
