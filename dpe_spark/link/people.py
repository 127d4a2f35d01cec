"""Give people their ids, and sum their mentions up."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash
from numpy.typing import NDArray

from dpe_spark.grouping import run_starts, totals
from dpe_spark.link.channels import LINKS, USES
from dpe_spark.link.columns import codes, hashes, mapped, with_columns
from dpe_spark.link.flow import Sent
from dpe_spark.text.folding import fold


def person_id(person: str | None) -> str | None:
    return person and xxhash.xxh3_64_hexdigest(person.encode())


def settle(rows: pa.Table) -> Sent:
    """Send on appearances whose `person`, `label` and `rule` are final.

    `form` is what to find the person by, and `in_full` counts the mentions that spell it out.
    """
    labelled = pc.binary_join_element_wise(rows["person"], rows["label"], "")
    rows = with_columns(rows, person_id=mapped(labelled, person_id, pa.string()))
    linked = rows.filter(rows["person_id"].is_valid())
    uses = totals(linked, ["person_id", "form", "label", "month"], "mentions", "in_full")

    # Someone split off is shown with their label, and found with it or without.
    split = uses.filter(pc.not_equal(uses["label"], ""))
    uncounted = dict.fromkeys(["mentions", "in_full"], np.zeros(len(split), np.int64))
    shown = pc.binary_join_element_wise(uses["form"], uses["label"], "")
    uses = pa.concat_tables([with_columns(uses, form=shown), with_columns(split, **uncounted)])
    return {LINKS: rows, USES: with_columns(uses, owner=hashes(uses["person_id"]))}


def people(uses: pa.Table) -> pa.Table:
    """The rows of PEOPLE. A person is shown by their commonest full form."""
    monthly = totals(uses, ["person_id", "month"], "mentions")
    monthly = monthly.sort_by([("person_id", "ascending"), ("month", "ascending")])
    month_offsets, counts = _offsets(monthly), monthly["mentions"].to_numpy()

    forms = totals(uses, ["person_id", "form"], "in_full")
    # Of equally common forms, the last in order is the one with fewest capitals and most accents.
    order = [("person_id", "ascending"), ("in_full", "descending"), ("form", "descending")]
    forms = forms.sort_by(order)
    keys = pa.table(
        {"person_id": forms["person_id"], "key": mapped(forms["form"], fold, pa.string())}
    )
    keys = totals(keys, keys.column_names)
    keys = keys.sort_by([("person_id", "ascending"), ("key", "ascending")])

    def lists(offsets: NDArray[np.int32], values: pa.ChunkedArray) -> pa.Array:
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


def _offsets(rows: pa.Table) -> NDArray[np.int32]:
    """Where each person's rows begin, and where the last one's end."""
    begins = run_starts(codes(rows["person_id"]))
    return np.append(begins, len(rows)).astype(np.int32)
