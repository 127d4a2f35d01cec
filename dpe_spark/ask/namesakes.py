"""Names that may be two people."""

import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.analyse.tables import NAMESAKES
from dpe_spark.ask.changes import spelt_out
from dpe_spark.ask.model import Model


def namesakes(model: Model, person_id: str | None) -> pa.Table:
    rows = model.store.read(NAMESAKES, model.build("analyse").id)
    rows = rows.sort_by([("term_id", "ascending"), ("group", "ascending")])
    flags = pa.table(
        {
            "person": model.vocabulary["term"].take(rows["term_id"]),
            **{column: rows[column] for column in ("group", "share", "section")},
            "words": spelt_out(model, rows["words"]),
            "person_id": model.vocabulary["person_id"].take(rows["term_id"]),
        }
    )
    return flags if person_id is None else flags.filter(pc.field("person_id") == person_id)
