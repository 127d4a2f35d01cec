"""The terms nearest to a vector."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpe_spark.ask.model import Model, Space, unit_length
from dpe_spark.errors import InputError

# A vector from fewer uses in a period is mostly the one or two sentences that made it.
_MIN_USES = 5


def neighbours(model: Model, term_id: int, period: int, top: int, people_only: bool) -> pa.Table:
    model.require_presence(term_id, period)
    space = model.space(period, people_only)
    if people_only and term_id >= model.people_count:
        target = unit_length(model.vector(term_id, period))
    else:
        target = space.vectors[np.searchsorted(space.term_ids, term_id)]
    term_ids, similarities = nearest(space, target, top, offered(model, space, term_id, period))
    return pa.table(
        {
            "term": model.vocabulary["term"].take(term_ids),
            "similarity": similarities,
            "mentions": model.uses[term_ids, period],
            "is_person": term_ids < model.people_count,
        }
    )


def offered(model: Model, space: Space, term_id: int, period: int) -> NDArray[np.bool_]:
    """Which terms may be this one's neighbours. Small corpora and rare terms lower the bar."""
    uses = model.uses[:, period]
    needed = min(_MIN_USES, uses[term_id], model.build("count").facts["min_count"])
    return (space.term_ids != term_id) & (uses[space.term_ids] >= needed)


def nearest(
    space: Space, target: NDArray[np.float32], top: int, eligible: NDArray[np.bool_]
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """The ids and cosines of the eligible terms nearest a unit vector. Ties go to the lower id."""
    if top < 1:
        raise InputError(f"top must be 1 or more, not {top}.")
    rows = np.flatnonzero(eligible)
    if not len(rows):
        return np.empty(0, np.int32), np.empty(0, np.float32)
    cosines = (space.vectors @ target)[rows]
    if top < len(rows):
        close = cosines >= np.partition(cosines, -top)[-top]
        rows, cosines = rows[close], cosines[close]
    order = np.argsort(-cosines, kind="stable")[:top]
    return space.term_ids[rows[order]], cosines[order].clip(-1, 1)
