"""Who is mentioned, how often, and where."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpe_spark.ask.model import Model
from dpe_spark.errors import InputError
from dpe_spark.lake.row_groups import EVERY_ROW, RowGroup, counts, find, holding, scan, summed
from dpe_spark.link.tables import MENTIONS, PEOPLE

_LISTED = PEOPLE.schema.empty_table().select(["person_id", "person", "mentions"])
MOST_FIRST = [("mentions", "descending"), ("person_id", "ascending")]


def most_mentioned(model: Model, period: int | None, top: int | None = None) -> pa.Table:
    """Everyone who is mentioned, or the `top` of them, most mentioned first."""
    if top is not None and top < 1:
        raise InputError(f"top must be 1 or more, not {top}.")
    if period is not None and top is not None:
        first = _with_terms(model, period).slice(0, top)
        # Someone with no term has fewer mentions than a term needs.
        least = model.build("count").facts["min_count"]
        if len(first) == top and first["mentions"][-1].as_py() >= least:
            return first

    return leaders(model, period, top, "person_id", "person")


def leaders(model: Model, period: int | None, top: int | None, *columns: str) -> pa.Table:
    """Some columns of `people`, then `mentions`. Ties go by the first column."""
    people = model.store.dataset(PEOPLE, model.build("link").id)
    months = None if period is None else model.months(period)
    tallies = dict(scan(people, lambda group: (group.key, _mentions_in(group, months))))
    everyone = np.concatenate([[0], *tallies.values()])
    least = 1 if top is None or top >= len(everyone) else max(1, np.partition(everyone, -top)[-top])
    nobody = _LISTED.select([*columns, "mentions"])

    def listed(group: RowGroup) -> pa.Table:
        if not len(places := np.flatnonzero(tallies[group.key] >= least)):
            return nobody
        return group.take(places, *columns).append_column("mentions", [tallies[group.key][places]])

    rows = pa.concat_tables([nobody, *scan(people, listed)])
    return rows.sort_by([("mentions", "descending"), (columns[0], "ascending")]).slice(0, top)


def mentions(model: Model, person_id: str | None, period: int | None) -> pa.Table:
    """Rows of `mentions` with the person's name, in order of article and offset."""
    rows = stored_mentions(model, person_id, period, MENTIONS.schema.names)
    whose = EVERY_ROW if person_id is None else pc.field("person_id") == person_id
    names = model.store.read(PEOPLE, model.build("link").id, ["person_id", "person"], whose)
    rows = rows.append_column(
        "person", names["person"].take(pc.index_in(rows["person_id"], names["person_id"]))
    )
    rows = rows.append_column("period", model.period_labels(rows["month"]))
    columns = ["article_id", "start", "end", "text", "person", "rule", "person_id", "period"]
    order = [("article_id", "ascending"), ("start", "ascending")]
    return rows.select([*columns, "section"]).sort_by(order)


def audit(model: Model, person_id: str, period: int | None) -> pa.Table:
    """A person's mentions, counted `by` the form written, the period, the section and the rule."""
    rows = stored_mentions(model, person_id, period, ["text", "month", "section", "rule"])
    monthly = counts(rows.select(["month"]))
    periods = monthly.append_column("period", model.period_labels(monthly["month"]))
    form, section, rule = (largest_first(rows, column) for column in ("text", "section", "rule"))
    tallies = {"form": form, "period": summed(periods, "period"), "section": section, "rule": rule}
    return pa.concat_tables(
        pa.table([pa.repeat(by, len(tally)), *tally.columns], ["by", "value", "mentions"])
        for by, tally in tallies.items()
    )


def largest_first(rows: pa.Table, column: str) -> pa.Table:
    """A column's values, with their `count`."""
    return counts(rows.select([column])).sort_by([("count", "descending"), (column, "ascending")])


def stored_mentions(
    model: Model, person_id: str | None, period: int | None, columns: Sequence[str]
) -> pa.Table:
    """Some columns of `mentions`, without the articles that were withdrawn since."""
    needed, conditions = dict.fromkeys(columns), []
    if period is not None:
        months, needed["month"] = model.months(period), None
        conditions += [pc.field("month") >= months.start, pc.field("month") < months.stop]
    if model.latest_ingest.facts["withdrawn"]:
        needed["article_id"] = None
        conditions.append(model.not_withdrawn)
    stored = model.store.dataset(MENTIONS, model.build("link").id)
    if person_id is None:
        rows = stored.to_table(list(needed))
    else:
        theirs = pc.field("person_id") == person_id
        rows = find(stored, holding("person_id", [person_id]), list(needed), theirs)
    for condition in conditions:
        rows = rows.filter(condition)
    return rows.select(columns)


def _with_terms(model: Model, period: int) -> pa.Table:
    people = model.vocabulary.slice(0, model.people_count)
    columns = [people["person_id"], people["term"], model.uses[: len(people), period]]
    return pa.table(columns, schema=_LISTED.schema).sort_by(MOST_FIRST)


def _mentions_in(group: RowGroup, months: range | None) -> NDArray[np.int64]:
    """Those of each row of `people`."""
    if months is None:
        return group.read("mentions")["mentions"].to_numpy()
    return mentions_during(group.read("months", "month_mentions"), months)


def mentions_during(rows: pa.Table, months: range) -> NDArray[np.int64]:
    """Those of each row of `people`, in some months."""
    month, count = (pc.list_flatten(rows[c]).to_numpy() for c in ("months", "month_mentions"))
    during = (month >= months.start) & (month < months.stop)
    owners = pc.list_parent_indices(rows["months"]).to_numpy()
    return np.bincount(owners[during], count[during], len(rows)).astype(np.int64)
