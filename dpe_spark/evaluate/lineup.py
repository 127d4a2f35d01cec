"""The models under comparison, and how each of them finds a person."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpe_spark.ask.lake import open_lake
from dpe_spark.ask.model import Model
from dpe_spark.ask.names import SeveralPeopleError, bearers, closest_person
from dpe_spark.ask.vectors import Space
from dpe_spark.errors import InputError
from dpe_spark.evaluate.sheets import Days, month_days
from dpe_spark.lengths import unit_length
from dpe_spark.text.tokens import tokenise
from dpe_spark.train.tables import VECTORS

_SUFFIXES = {"jr", "sr", "jnr", "snr", "ii", "iii", "iv"}


@dataclass(frozen=True)
class Lineup:
    models: list[Model]

    @property
    def periods(self) -> list[str]:
        return self.models[0].periods

    @property
    def days(self) -> list[Days]:
        months = map(self.models[0].months, range(len(self.periods)))
        return [month_days(period.start, period.stop) for period in months]

    @cached_property
    def with_people(self) -> list[Model]:
        """Those that say who is a person. If only token models are compared, the lake's others."""
        if found := [model for model in self.models if model.people_count]:
            return found
        if found := [model for model in self.models[0].trained_alike() if model.people_count]:
            return found
        raise InputError(
            "A model with no people is scored by the surnames of another model's people, and the "
            "lake has no such model with the same periods. Build one with `dpe run`."
        )


def open_lineup(lake: str | Path, names: Iterable[str]) -> Lineup:
    """Refuses models that lack a period, since their scores would be of easier questions."""
    models = [open_lake(lake, name).model for name in dict.fromkeys(names)]
    periods = {label for model in models for label in model.periods}
    for model in models:
        stored = model.store.read(VECTORS, model.build("train").id, ["period"])["period"].unique()
        if lacking := sorted(periods - {model.periods[period] for period in stored.to_pylist()}):
            raise InputError(
                f"The model {model.name!r} has no vectors for {', '.join(lacking)}. "
                "Run `dpe run` for each model with its own settings, and one period length."
            )
    return Lineup(models)


def people_named(model: Model, names: Collection[str]) -> dict[str, dict[str, Any]]:
    """Rows of `people`, for the names that the model knows. The best known namesake stands."""
    found = {}
    for name, people in bearers(model, names).items():
        try:
            found[name] = closest_person(people, name)
        except SeveralPeopleError:
            found[name] = people[0]
    return {name: person for name, person in found.items() if person}


def terms_for(model: Model, names: Collection[str]) -> dict[str, int]:
    """The term that stands for each name: the person, or in a token model their surname."""
    if model.people_count:
        keys = {name: row["person_id"] for name, row in people_named(model, names).items()}
    else:
        keys = dict(zip(names, surnames(list(names)), strict=True))
    column = model.vocabulary["person_id" if model.people_count else "term"]
    ids = pc.index_in(pa.array(keys.values(), pa.string()), column).to_pylist()
    return {name: term for name, term in zip(keys, ids, strict=True) if term is not None}


def names_in(model: Model, term_ids: NDArray[np.integer]) -> list[str]:
    return model.vocabulary["term"].take(term_ids).to_pylist()


def surnames(names: Sequence[str]) -> list[str]:
    """Each name's last word, as a token model counts it."""
    tokens = tokenise(pa.array(names, pa.string()))
    words = tokens.terms.take(tokens.ids).to_pylist()
    found = []
    for first, stop in pairwise(tokens.offsets):
        own = [word for word in words[first:stop] if word[0].isalpha() and word not in _SUFFIXES]
        found.append(own[-1] if own else "")
    return found


def space_of(model: Model, period: int, term_ids: Iterable[int]) -> Space:
    """Those of the terms that the period uses."""
    wanted = pc.field("term_id").isin(pa.array(term_ids, pa.int32()))
    found, vectors = model.vectors.stored(period, wanted)
    return Space(found, unit_length(vectors))


def vectors_of(
    model: Model, term_ids: Collection[int], periods: Sequence[int] | None = None
) -> dict[tuple[int, int], NDArray[np.float32]]:
    """Unit vectors by term and period, for all periods unless some are given."""
    spaces = {p: space_of(model, p, term_ids) for p in periods or range(len(model.periods))}
    return {
        (term, period): vector
        for period, space in spaces.items()
        for term, vector in zip(space.term_ids.tolist(), space.vectors, strict=True)
    }
