"""Whose coverage changed, and when."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.analyse.tables import CHANGES, SIGNIFICANT
from dpe_spark.ask.model import Model


def changes(model: Model, term_id: int | None, period: int | None) -> pa.Table:
    """Significant changes first, then by the least that the interval allows."""
    where = pc.scalar(True) if term_id is None else pc.field("term_id") == term_id
    if period is not None:
        where &= pc.field("period") == period
    build = model.build("analyse")
    rows = model.store.read(CHANGES, build.id, where=where)
    rows = rows.append_column("doubtful", pc.greater_equal(rows["q_value"], SIGNIFICANT)).sort_by(
        [
            ("doubtful", "ascending"),
            ("low", "descending"),
            ("term_id", "ascending"),
            ("period", "ascending"),
        ]
    )
    people, since, periods = (rows[c].to_numpy() for c in ("term_id", "since", "period"))
    labels = pa.array(model.periods)
    return pa.table(
        {
            "person": model.vocabulary["term"].take(people),
            "period": labels.take(periods),
            "since": labels.take(since),
            **{column: rows[column] for column in ("score", "low", "high", "q_value")},
            "mentions_before": model.uses[people, since],
            "mentions_after": model.uses[people, periods],
            "outcome": rows["outcome"],
            "gained": spelt_out(model, rows["gained"]),
            "lost": spelt_out(model, rows["lost"]),
            "cosine_distance": rows["cosine_distance"],
            "unfinished": (np.array(model.periods) == build.facts.get("unfinished"))[periods],
            "p_value": rows["p_value"],
            "person_id": model.vocabulary["person_id"].take(people),
        }
    )


def timeline(model: Model, term_id: int) -> pa.Table:
    """Someone who is there when the archive opens has no debut in it."""
    mentions = model.uses[term_id]
    status = ["present" if count else "absent" for count in mentions]
    if first := status.index("present"):
        status[first] = "debut"
    return pa.table({"period": model.periods, "mentions": mentions, "status": status})


def spelt_out(model: Model, term_ids: pa.ChunkedArray) -> pa.ListArray:
    """Lists of term ids as lists of terms."""
    lists = term_ids.combine_chunks()
    terms = model.vocabulary["term"].take(lists.values).combine_chunks()
    return pa.ListArray.from_arrays(lists.offsets, terms)
