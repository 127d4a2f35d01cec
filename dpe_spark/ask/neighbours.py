"""The terms nearest to a vector."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpe_spark.ask.model import Model
from dpe_spark.ask.vectors import Floats, Ids, Space
from dpe_spark.errors import InputError
from dpe_spark.lake.row_groups import in_threads
from dpe_spark.lengths import unit_length

# A vector from fewer uses in a period is mostly the one or two sentences that made it.
_MIN_USES = 5


def neighbours(model: Model, term_id: int, period: int, top: int, people_only: bool) -> pa.Table:
    """From the period's space, which stays in memory for the next question."""
    model.require_presence(term_id, period)
    space = model.space(period, people_only)
    if people_only and term_id >= model.people_count:
        target = unit_length(model.vector(term_id, period))
    else:
        target = space.vectors[space.term_ids.searchsorted(np.int32(term_id))]
    eligible = offered(model, space.term_ids, term_id, period)
    return described(model, period, *nearest_by_bounds(space, target, top, eligible))


def neighbours_once(
    model: Model, term_id: int, period: int, top: int, people_only: bool
) -> pa.Table:
    """The same, from vectors that are read as they are compared, and not kept."""
    target = unit_length(model.vector(term_id, period))
    term_ids, cosines = model.vectors.cosines(period, model.term_count(people_only), target)
    eligible = offered(model, term_ids, term_id, period)
    return described(model, period, *_highest(term_ids, cosines, top, eligible))


def neighbours_over_time(model: Model, term_id: int, top: int, people_only: bool) -> pa.Table:
    """`neighbours_once` for each `period` that has the term."""

    def labelled(period: int) -> pa.Table:
        rows = neighbours_once(model, term_id, period, top, people_only)
        return rows.add_column(0, "period", pa.repeat(model.periods[period], len(rows)))

    return pa.concat_tables(in_threads(labelled, model.periods_using(term_id)))


def described(model: Model, period: int, term_ids: Ids, cosines: Floats) -> pa.Table:
    columns = {
        "term": pa.array([model.terms[term_id] for term_id in term_ids.tolist()], pa.string()),
        "similarity": pa.array(cosines),
        "mentions": pa.array(model.uses[term_ids, period]),
        "is_person": pa.array(term_ids < model.people_count),
    }
    return pa.Table.from_arrays(list(columns.values()), list(columns))


def offered(model: Model, term_ids: Ids, term_id: int, period: int) -> NDArray[np.bool_]:
    """Which terms may be this one's neighbours. Small corpora and rare terms lower the bar."""
    uses = model.uses[:, period]
    eligible = uses >= min(_MIN_USES, uses[term_id], model.build("count").facts["min_count"])
    eligible[term_id] = False
    return eligible.take(term_ids)


def nearest(
    space: Space, target: Floats, top: int, eligible: NDArray[np.bool_]
) -> tuple[Ids, Floats]:
    """The ids and cosines of the eligible terms nearest a unit vector. Ties go to the lower id."""
    return _highest(space.term_ids, space.vectors @ target, top, eligible)


def nearest_by_bounds(
    space: Space, target: Floats, top: int, eligible: NDArray[np.bool_]
) -> tuple[Ids, Floats]:
    """The same, and quicker for a space that is asked often."""
    least, most = space.bounds(target)
    leaders = _highest_rows(least, top, eligible)
    bar = least[leaders[-1]] if len(leaders) else np.inf
    rows = np.flatnonzero(eligible & (most >= bar))
    cosines = np.vecdot(space.vectors[rows], target)
    return _highest(space.term_ids[rows], cosines, top, eligible[rows])


def _highest(
    term_ids: Ids, cosines: Floats, top: int, eligible: NDArray[np.bool_]
) -> tuple[Ids, Floats]:
    rows = _highest_rows(cosines, top, eligible)
    return term_ids[rows], cosines[rows].clip(-1, 1)


def _highest_rows(values: Floats, top: int, eligible: NDArray[np.bool_]) -> NDArray[np.intp]:
    if top < 1:
        raise InputError(f"top must be 1 or more, not {top}.")
    # The best `top` of a sample set a bar that few of the others pass.
    sample = values[::16][eligible[::16]]
    if top <= len(sample):
        eligible = eligible & (values >= np.partition(sample, -top)[-top])
    rows = np.flatnonzero(eligible)
    return rows[np.argsort(-values[rows], kind="stable")[:top]]
