"""Give people their ids, and sum their mentions up."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import xxhash

from dpe_spark.link.channels import LINKS, USES
from dpe_spark.link.columns import distinct, hashes, mapped, run_starts, totals, with_columns
from dpe_spark.link.flow import Sent
from dpe_spark.text.folding import fold


def person_id(person: str | None) -> str | None:
    return person and xxhash.xxh3_64_hexdigest(person.encode())


def settle(rows: pa.Table, forms: Callable[[pa.Table], pa.Array]) -> Sent:
    """Send on appearances whose `person` and `rule` are final."""
    rows = with_columns(rows, person_id=mapped(rows["person"], person_id, pa.string()))
    linked = rows.filter(rows["person_id"].is_valid())
    uses = totals(
        with_columns(linked, form=forms(linked)), ["person_id", "form", "month"], "mentions"
    )
    return {LINKS: rows, USES: with_columns(uses, owner=hashes(uses["person_id"]))}


def people(uses: pa.Table) -> pa.Table:
    """The rows of PEOPLE. A person is shown by their commonest full form."""
    monthly = totals(uses, ["person_id", "month"], "mentions")
    monthly = monthly.sort_by([("person_id", "ascending"), ("month", "ascending")])
    month_offsets, counts = _offsets(monthly), monthly["mentions"].to_numpy()

    forms = totals(uses.filter(uses["form"].is_valid()), ["person_id", "form"], "mentions")
    # Of equally common forms, the last in order is the one with fewest capitals and most accents.
    order = [("person_id", "ascending"), ("mentions", "descending"), ("form", "descending")]
    forms = forms.sort_by(order)
    keys = pa.table(
        {"person_id": forms["person_id"], "key": mapped(forms["form"], fold, pa.string())}
    )
    keys = keys.group_by(keys.column_names, use_threads=False).aggregate([])
    keys = keys.sort_by([("person_id", "ascending"), ("key", "ascending")])

    def lists(offsets: np.typing.NDArray[np.int32], values: pa.ChunkedArray) -> pa.Array:
        return pa.ListArray.from_arrays(offsets, values.combine_chunks())

    return pa.table(
        {
            "person_id": monthly["person_id"].take(month_offsets[:-1]),
            "person": forms["form"].take(_offsets(forms)[:-1]),
            "mentions": np.add.reduceat(counts, month_offsets[:-1]),
            "keys": lists(_offsets(keys), keys["key"]),
            "months": lists(month_offsets, monthly["month"]),
            "month_mentions": lists(month_offsets, monthly["mentions"]),
        }
    )


def _offsets(rows: pa.Table) -> np.typing.NDArray[np.int32]:
    """Where each person's rows begin, and where the last one's end."""
    begins = np.flatnonzero(run_starts(distinct(rows["person_id"])[1]))
    return np.append(begins, len(rows)).astype(np.int32)
