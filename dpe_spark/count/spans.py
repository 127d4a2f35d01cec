"""Carry each article's linked mentions and omissions to its text as one packed value."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from dpe_spark.lake.packing import pack, unpack

SPANS = pa.schema({"article_id": pa.string(), "spans": pa.binary()})

_ID_BYTES = 16
_NOBODY = "-" * _ID_BYTES
_SPAN = np.dtype([("start", np.int32), ("end", np.int32), ("person_id", f"S{_ID_BYTES}")])


def read_spans(file: ds.Fragment) -> pa.Table:
    """Rows of SPANS, from a file of `mentions` or of `omissions`."""
    columns = {column: pc.field(column) for column in ("article_id", "start", "end")}
    if "person_id" in file.physical_schema.names:
        person, where = pc.field("person_id"), pc.field("person_id").is_valid()
    else:
        person, where = pc.scalar(_NOBODY), None
    rows = file.to_table(columns=columns | {"person_id": person}, filter=where, use_threads=False)

    articles = rows["article_id"].combine_chunks().dictionary_encode()
    spans = np.empty(len(rows), _SPAN)
    spans["start"], spans["end"] = rows["start"], rows["end"]
    spans["person_id"] = unpack(rows["person_id"], _SPAN["person_id"])[0]
    article = articles.indices.to_numpy()
    offsets = np.append(0, np.bincount(article).cumsum())
    packed = pack(spans.take(np.argsort(article)), offsets)
    return pa.table([articles.dictionary, packed], SPANS.names)


def unpack_spans(lists: pa.ListArray) -> pa.RecordBatch:
    """Each span's `row` among the lists, `start`, `end` and `person_id`, null for an omission."""
    spans, offsets = unpack(lists.flatten(), _SPAN)
    people = pack(spans["person_id"], np.arange(len(spans) + 1)).cast(pa.string())
    return pa.record_batch(
        {
            "row": np.repeat(pc.list_parent_indices(lists), np.diff(offsets)),
            "start": spans["start"],
            "end": spans["end"],
            "person_id": pc.if_else(pc.equal(people, _NOBODY), None, people),
        }
    )
