"""Hold articles as terms while the vocabulary is settled, so that texts are tokenised once.

A draft is a batch of `streams` whose terms are numbered by the batch's own keys.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.count.tables import STREAMS, UNKNOWN
from dpe_spark.count.terms import article_terms
from dpe_spark.grouping import totals
from dpe_spark.lake.packing import pack, unpack

_KEYS = pa.schema({"key": pa.string()})
_KEY_USES = _KEYS.append(pa.field("uses", pa.int64()))
# A row is either a key's uses in one task, or a draft and its keys as Arrow batches.
DRAFTS = pa.schema([*_KEY_USES, ("draft", pa.binary()), ("keys", pa.binary())])


def draft(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    """Rows of DRAFTS, from articles with their `text` and `spans`."""
    parts = [_KEY_USES.empty_table()]
    for articles in batches:
        terms = article_terms(articles)
        uses = np.bincount(terms.ids - UNKNOWN, minlength=len(terms.keys) + 1)[1:]
        parts.append(pa.table([terms.keys, uses], schema=_KEY_USES))
        rows = articles.append_column("terms", pack(terms.ids, terms.offsets))
        row = {
            "draft": rows.select(STREAMS.schema.names).cast(STREAMS.schema).serialize(),
            "keys": pa.record_batch([terms.keys], schema=_KEYS).serialize(),
        }
        # As bytes, because Arrow never lets go of a memoryview.
        yield pa.Table.from_pylist([{k: v.to_pybytes() for k, v in row.items()}], DRAFTS)
    summed = totals(pa.concat_tables(parts), ["key"], "uses")
    yield pa.concat_tables([DRAFTS.empty_table(), summed], promote_options="default")


def encode(drafts: Iterable[pa.RecordBatch], vocabulary: pa.Array) -> Iterator[pa.RecordBatch]:
    """Rows of `streams`, in which a term is its place among the vocabulary's keys."""
    for row in (row for batch in drafts for row in batch.to_pylist()):
        articles = pa.ipc.read_record_batch(row["draft"], STREAMS.schema)
        keys = pa.ipc.read_record_batch(row["keys"], _KEYS)["key"]
        term_ids = pc.index_in(keys, vocabulary).fill_null(UNKNOWN).to_numpy()
        ids, offsets = unpack(articles["terms"], np.int32)
        # UNKNOWN is -1, so it picks the last entry.
        stream = np.append(term_ids, np.int32(UNKNOWN)).take(ids)
        yield articles.drop_columns("terms").append_column("terms", pack(stream, offsets))
