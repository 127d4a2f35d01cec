"""How later steps get at the current articles and their texts, on Spark.

An ingest build stores its records in order of hash, so a range of hashes is a *stretch* of its
files. The articles of a stretch go to one task, which reads their texts with no shuffle.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from dpe_spark.grouping import runs
from dpe_spark.ingest.tables import ARTICLES, FILES, RECORDS
from dpe_spark.lake.context import StepContext
from dpe_spark.lake.frames import Rows, map_partitions, route, task_count
from dpe_spark.text.slices import bounded_slices, even_slices

# What it takes to find an article's text.
TEXT_KEY = ["text_hash", "characters", "records", "stretch"]

_STORED_BYTES_PER_STRETCH = 9 << 20
_CHARACTERS_PER_TASK = 128_000_000
_CHARACTERS_PER_READ = 32_000_000
_RECORDS_PER_BATCH = 4096


def current_articles(context: StepContext) -> DataFrame:
    """The rows of `articles`, with the build that holds each one's `records` and its `stretch`."""
    ingest = context.builds["ingest"]
    sizes = context.store.bytes_by_build(RECORDS).items()
    counts = ",".join(f"'{b}',{math.ceil(size / _STORED_BYTES_PER_STRETCH)}" for b, size in sizes)
    files = context.read(FILES, ingest.id).select(
        "read",
        "records",
        # Numbering from the build's id keeps its stretches apart from those of other builds.
        _prefix("records", 12).alias("first"),
        F.expr(f"map({counts})[records]").alias("stretches"),
    )
    articles = context.read(ARTICLES, ingest.id).join(files, "read")
    stretch = F.col("first") + hash_range(F.col("stretches"))
    return articles.withColumn("stretch", stretch).drop("first", "stretches")


def distinct_texts(articles: DataFrame) -> DataFrame:
    """The `TEXT_KEY` of each text. A task that runs again picks the same one of its records."""
    record = F.min(F.struct("records", "stretch")).alias("record")
    texts = articles.groupBy("text_hash", "characters").agg(record)
    return texts.select("text_hash", "characters", "record.*")


def hash_range(ranges: Column | int) -> Column:
    """Which of so many equal ranges `text_hash` falls in."""
    return F.shiftright(hash_prefix() * ranges, 32)


def hash_prefix() -> Column:
    """The first 32 bits of `text_hash`."""
    return _prefix("text_hash", 8)


def _prefix(column: str, digits: int) -> Column:
    return F.conv(F.substring(column, 1, digits), 16, 10).cast("long")


def by_stretch(articles: DataFrame, characters: int) -> DataFrame:
    """Deal whole stretches out among enough tasks for so much text."""
    tasks = task_count(articles.sparkSession, characters, _CHARACTERS_PER_TASK)
    return route(articles, tasks, F.col("stretch") % tasks)


@dataclass(frozen=True)
class Texts:
    """Adds `text` to the rows that `by_stretch` gives a task."""

    records: dict[str, ds.Dataset]

    @classmethod
    def of(cls, context: StepContext) -> "Texts":
        return cls(context.store.datasets(RECORDS, context.builds["ingest"].facts["record_builds"]))

    def read(self, articles: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for _, batches in self.stretches(articles):
            yield from batches

    def stretches(
        self, articles: Iterable[pa.RecordBatch]
    ) -> Iterator[tuple[int, Iterator[pa.RecordBatch]]]:
        if batches := list(articles):
            order = [(column, "ascending") for column in ("stretch", "text_hash")]
            rows = pa.Table.from_batches(batches).sort_by(order).combine_chunks().to_batches()[0]
            stretch = rows["stretch"].to_numpy()
            for start, stop in runs(stretch):
                yield int(stretch[start]), self._with_text(rows[start:stop])

    def _with_text(self, stretch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        records = self.records[stretch["records"][0].as_py()]
        for part in even_slices(stretch["characters"], _CHARACTERS_PER_READ):
            texts = _texts(records, stretch["text_hash"][part])
            yield from bounded_slices(stretch[part].append_column("text", texts))


def _texts(records: ds.Dataset, hashes: pa.Array) -> pa.Array:
    """The text of each of some rising hashes. Overlapping dumps store a text many times."""
    key = pc.field("text_hash")
    batches = records.to_batches(
        ["text_hash", "text"],
        filter=(key >= hashes[0]) & (key <= hashes[-1]),
        batch_size=_RECORDS_PER_BATCH,
        batch_readahead=0,
        fragment_readahead=0,
        use_threads=False,
    )
    found = pa.Table.from_batches(
        [rows.take(pc.index_in(hashes, rows["text_hash"]).drop_null().unique()) for rows in batches]
    )
    return found["text"].take(pc.index_in(hashes, found["text_hash"])).combine_chunks()


@dataclass(frozen=True)
class TextFrame:
    """Rows with a `text_hash`, whose `text` need not pass through the JVM."""

    rows: DataFrame
    add_text: Callable[[Iterator[pa.RecordBatch]], Iterator[pa.RecordBatch]] = iter
    """Unset, the rows have their text already."""

    def map(
        self, function: Callable[[Iterator[pa.RecordBatch]], Iterable[Rows]], schema: pa.Schema
    ) -> DataFrame:
        add_text = self.add_text
        return map_partitions(self.rows, lambda rows: function(add_text(rows)), schema)

    def loaded(self) -> DataFrame:
        """`text_hash` and `text`, for Spark SQL."""
        return self.map(iter, pa.schema({"text_hash": pa.string(), "text": pa.string()}))


def texts_of(context: StepContext, articles: DataFrame, characters: int) -> TextFrame:
    """From rows that have `TEXT_KEY`, and about so much text."""
    return TextFrame(by_stretch(articles, characters), Texts.of(context).read)
