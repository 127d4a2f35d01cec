"""Who is mentioned, how often, and where."""

import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.ask.model import Model
from dpe_spark.ingest.stored import withdrawn_ids
from dpe_spark.link.tables import MENTIONS, PEOPLE
from dpe_spark.periods import MONTHS_IN, period_label


def people(model: Model, period: int | None) -> pa.Table:
    """Everyone who is mentioned, most mentioned first."""
    columns = ["person_id", "person", "mentions"]
    if period is None:
        rows = model.store.read(PEOPLE, model.build("link").id, columns)
    else:
        rows = model.store.read(
            PEOPLE, model.build("link").id, [*columns, "months", "month_mentions"]
        )
        rows = rows.combine_chunks()
        monthly = pa.table(
            {
                "row": pc.list_parent_indices(rows["months"]),
                "month": pc.list_flatten(rows["months"]),
                "mentions": pc.list_flatten(rows["month_mentions"]),
            }
        )
        totals = (
            monthly.filter(_during(model, period)).group_by("row").aggregate([("mentions", "sum")])
        )
        rows = (
            rows.select(columns)
            .take(totals["row"])
            .set_column(2, "mentions", totals["mentions_sum"])
        )
    return rows.sort_by([("mentions", "descending"), ("person_id", "ascending")])


def mentions(model: Model, person_id: str | None, period: int | None) -> pa.Table:
    """Rows of `mentions` with the person's name, in order of article and offset."""
    link = model.build("link").id
    whose = pc.scalar(True) if person_id is None else pc.field("person_id") == person_id
    where = whose if period is None else whose & _during(model, period)
    withdrawn = pc.field("article_id").isin(withdrawn_ids(model.store, model.latest_ingest))
    rows = model.store.read(MENTIONS, link, where=where & ~withdrawn)
    names = model.store.read(PEOPLE, link, ["person_id", "person"], whose)
    rows = rows.append_column(
        "person", names["person"].take(pc.index_in(rows["person_id"], names["person_id"]))
    )
    months = rows["month"].combine_chunks().dictionary_encode()
    length = model.period_length
    labels = [period_label(m // MONTHS_IN[length], length) for m in months.dictionary.to_pylist()]
    rows = rows.append_column("period", pa.array(labels, pa.string()).take(months.indices))
    columns = [
        "article_id",
        "start",
        "end",
        "text",
        "person",
        "rule",
        "person_id",
        "period",
        "section",
    ]
    return rows.select(columns).sort_by([("article_id", "ascending"), ("start", "ascending")])


def audit(model: Model, person_id: str, period: int | None) -> pa.Table:
    """A person's mentions, counted `by` the form written, the period, the section and the rule."""
    rows = mentions(model, person_id, period).rename_columns({"text": "form"})
    tallies = []
    for column in ("form", "period", "section", "rule"):
        tally = rows.group_by(column).aggregate([([], "count_all")])
        largest_first = [] if column == "period" else [("count_all", "descending")]
        tally = tally.sort_by([*largest_first, (column, "ascending")])
        by = pa.repeat(column, len(tally))
        tallies.append(pa.table({"by": by, "value": tally[column], "mentions": tally["count_all"]}))
    return pa.concat_tables(tallies)


def _during(model: Model, period: int) -> pc.Expression:
    months = model.months(period)
    return (pc.field("month") >= months.start) & (pc.field("month") < months.stop)
