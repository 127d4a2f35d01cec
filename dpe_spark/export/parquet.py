"""A model as plain Parquet files, with names and period labels in place of the lake's numbers."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from dpe_spark.ask.lake import Lake
from dpe_spark.ask.model import Model
from dpe_spark.export.vectors import as_lists
from dpe_spark.link.tables import MENTIONS

_MENTION_COLUMNS = ["article_id", "start", "end", "text", "person_id", "rule"]


def write_parquet(model: Model, folder: Path) -> None:
    lake = Lake(model)
    pq.write_table(lake.articles(), folder / "articles.parquet")
    pq.write_table(lake.people(), folder / "people.parquet")
    if "analyse" in model.run.builds:
        pq.write_table(lake.changes(), folder / "changes.parquet")
    _stream(_vectors(model), folder / "vectors.parquet")
    _stream(_mentions(model), folder / "mentions.parquet")


def _vectors(model: Model) -> Iterator[pa.Table]:
    for period, label in enumerate(model.periods):
        term_ids, vectors = model.vectors.stored(period)
        yield pa.table(
            {
                "period": pa.repeat(label, len(term_ids)),
                "term": model.vocabulary["term"].take(term_ids),
                "person_id": model.vocabulary["person_id"].take(term_ids),
                "uses": model.uses[term_ids, period],
                "vector": as_lists(vectors),
            }
        )


def _mentions(model: Model) -> Iterator[pa.Table | pa.RecordBatch]:
    mentions = model.store.dataset(MENTIONS, model.build("link").id)
    scanner = mentions.scanner(_MENTION_COLUMNS, model.not_withdrawn)
    # A token model has no mentions, and its file still needs the columns.
    yield scanner.projected_schema.empty_table()
    yield from scanner.to_batches()


def _stream(parts: Iterator[pa.Table | pa.RecordBatch], path: Path) -> None:
    first = next(parts)
    with pq.ParquetWriter(path, first.schema) as writer:
        for part in filter(len, chain([first], parts)):
            writer.write(part)
