"""Hold articles as terms while the vocabulary is settled, so that texts are tokenised once.

A draft is a batch of `streams` whose terms are numbered by the batch's own keys.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from dpe_spark.count.tables import STREAMS, UNKNOWN
from dpe_spark.count.terms import article_terms
from dpe_spark.grouping import totals
from dpe_spark.lake.packing import pack, unpack
from dpe_spark.lake.store import Table
from dpe_spark.lake.task_files import TaskFiles

_KEYS = pa.schema({"key": pa.string()})
# A draft and its keys, as Arrow batches. Beside each task's file of them is one of their uses.
DRAFTS = Table("drafts", pa.schema({"draft": pa.binary(), "keys": pa.binary()}))
KEY_USES = Table(DRAFTS.name, _KEYS.append(pa.field("uses", pa.int64())))


def write_drafts(batches: Iterable[pa.RecordBatch], files: TaskFiles) -> int:
    """From articles with their `text` and `spans`. Gives the number of tokens."""
    parts = [KEY_USES.schema.empty_table()]

    def draft(articles: pa.RecordBatch) -> pa.Table:
        terms = article_terms(articles)
        uses = np.bincount(terms.ids - UNKNOWN, minlength=len(terms.keys) + 1)[1:]
        parts.append(pa.table([terms.keys, uses], schema=KEY_USES.schema))
        rows = articles.append_column("terms", pack(terms.ids, terms.offsets))
        stream = rows.select(STREAMS.schema.names).cast(STREAMS.schema)
        keys = pa.record_batch([terms.keys], schema=_KEYS)
        values = (np.frombuffer(batch.serialize(), np.uint8) for batch in (stream, keys))
        return pa.table([pack(v, np.array([0, len(v)])) for v in values], DRAFTS.schema.names)

    files.write(DRAFTS, map(draft, batches), compression="lz4")
    summed = totals(pa.concat_tables(parts), ["key"], "uses")
    files.write(KEY_USES, [summed], compression="snappy", row_group=max(1, len(summed)))
    return pc.sum(summed["uses"], min_count=0).as_py()


def encode(drafts: ds.ParquetFileFragment, vocabulary: pa.Array) -> Iterator[pa.RecordBatch]:
    """Rows of `streams`, in which a term is its place among the vocabulary's keys."""
    for group in drafts.split_by_row_group():
        row = group.to_table(use_threads=False)
        articles = pa.ipc.read_record_batch(row["draft"][0].as_buffer(), STREAMS.schema)
        keys = pa.ipc.read_record_batch(row["keys"][0].as_buffer(), _KEYS)["key"]
        term_ids = pc.index_in(keys, vocabulary).fill_null(UNKNOWN).to_numpy()
        ids, offsets = unpack(articles["terms"], np.int32)
        # UNKNOWN is -1, so it picks the last entry.
        stream = np.append(term_ids, np.int32(UNKNOWN)).take(ids)
        yield articles.drop_columns("terms").append_column("terms", pack(stream, offsets))
