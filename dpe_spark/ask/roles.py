"""Who stands, in each period, where some example holders of a role stood in theirs."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpe_spark.ask.model import Model
from dpe_spark.ask.names import find_term
from dpe_spark.ask.neighbours import nearest
from dpe_spark.ask.vectors import Space
from dpe_spark.errors import InputError
from dpe_spark.lengths import unit_length

# Someone is close once this far along from the period's median person to a perfect match.
# A fixed cosine would not do: in some models everyone is alike.
_CLOSE = 0.5


def role(
    model: Model, names: Sequence[str], labels: Sequence[str | int], top: int, min_mentions: int
) -> pa.Table:
    if top < 1:
        raise InputError(f"top must be 1 or more, not {top}.")
    examples = [model.vector(*example) for example in _examples(model, names, labels)]
    target = unit_length(unit_length(np.stack(examples)).mean(axis=0))
    rankings = []
    for period, label in enumerate(model.periods):
        people, cosines = ranking(candidates(model, period, min_mentions), target)
        typical = np.median(cosines) if len(cosines) > 2 else 0
        shown = np.arange(min(top, len(people)))
        following = pa.array(shown + 1, mask=shown + 1 == len(people))
        runners_up = pa.array(people).take(following)
        rows = {
            "period": pa.repeat(label, len(shown)),
            "rank": shown + 1,
            "person": model.vocabulary["term"].take(people[shown]),
            "similarity": cosines[shown],
            "mentions": model.uses[people[shown], period],
            "runner_up": model.vocabulary["term"].take(runners_up),
            "margin": pa.array(np.roll(cosines, 1) - cosines).take(following),
            "close": cosines[shown] >= typical + _CLOSE * (1 - typical),
            "person_id": model.vocabulary["person_id"].take(people[shown]),
            "runner_up_id": model.vocabulary["person_id"].take(runners_up),
        }
        rankings.append(pa.table(rows))
    return pa.concat_tables(rankings)


def candidates(model: Model, period: int, min_mentions: int) -> Space:
    """The people who are mentioned enough in a period to be offered."""
    space = model.space(period, True)
    enough = model.uses[space.term_ids, period] >= min_mentions
    return Space(space.term_ids[enough], space.vectors[enough])


def ranking(
    space: Space, target: NDArray[np.float32]
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Every candidate's id and cosine, nearest first."""
    everyone = np.ones(len(space.term_ids), np.bool_)
    return nearest(space, target, max(1, len(everyone)), everyone)


def _examples(
    model: Model, names: Sequence[str], labels: Sequence[str | int]
) -> list[tuple[int, int]]:
    terms, periods = [find_term(model, name) for name in names], list(map(model.period, labels))
    if not (terms and periods) or len({len(terms), len(periods)} - {1}) > 1:
        raise InputError(
            f"{len(terms)} names came with {len(periods)} periods. "
            "Give one period for each name, or one for them all."
        )
    return [(int(term), int(period)) for term, period in np.broadcast(terms, periods)]
