"""The count step on Spark."""

import logging
import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
from pyspark import StorageLevel, TaskContext
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from dpe_spark.count.ppmi import Shard, ppmi_rows
from dpe_spark.count.tables import PPMI, STREAMS, VOCABULARY
from dpe_spark.count.terms import KEY_USES, PERSON_PREFIX, encode, key_uses
from dpe_spark.count.thresholds import default_min_count, thin_periods
from dpe_spark.count.weighting import Weighting, weighting_for
from dpe_spark.errors import InputError
from dpe_spark.ingest.texts import RECORD_KEY, current_articles, with_text
from dpe_spark.lake.context import StepContext
from dpe_spark.lake.frames import map_batches, map_partitions, route
from dpe_spark.lake.journal import Facts
from dpe_spark.link.tables import MENTIONS, OMISSIONS, PEOPLE
from dpe_spark.periods import MONTHS_IN, period_label

log = logging.getLogger(__name__)

# A shard holds about this many tokens' worth of cells, a few hundred megabytes.
_TOKENS_PER_SHARD = 24_000_000


def run(context: StepContext) -> Facts:
    length = context.settings.periods.length
    # Reading starts Spark, which a column expression needs.
    articles = current_articles(context)
    articles = articles.withColumn("number", F.floor(F.col("month") / MONTHS_IN[length]))
    characters = {row[0]: row[1] for row in articles.groupBy("number").sum("characters").collect()}
    thin = thin_periods(characters, context.settings.periods.min_share)
    numbers = sorted(characters.keys() - thin)
    left_out = [period_label(number, length) for number in sorted(thin)]
    if left_out:
        log.info("Left out, with too little text to embed: %s", ", ".join(left_out))

    texts = _texts_with_spans(context, articles, numbers).persist(StorageLevel.DISK_ONLY)
    try:
        vocabulary, tokens, min_count = _vocabulary(context, texts)
        keys = vocabulary["key"].combine_chunks()
        context.write(STREAMS, map_batches(texts, partial(encode, vocabulary=keys), STREAMS.schema))
    finally:
        texts.unpersist()

    sizes = [tokens * characters[number] / sum(characters.values()) for number in numbers]
    streams = context.read(STREAMS, context.build)
    people = len(keys) - vocabulary["person_id"].null_count
    weighting = weighting_for(context.settings.counting, len(keys), people)
    context.write(PPMI, ppmi_matrices(streams, sizes, len(keys), weighting))
    _store_vocabulary(context, vocabulary, len(numbers))

    log.info(f"{tokens:,} tokens; {len(keys):,} terms with {min_count}+ uses, {people:,} people")
    return {
        "periods": [period_label(number, length) for number in numbers],
        "period_numbers": numbers,
        "left_out": left_out,
        "tokens": tokens,
        "min_count": min_count,
        "terms": len(keys),
        "people": people,
        "shift": weighting.shift,
    }


def ppmi_matrices(
    streams: DataFrame, period_tokens: Sequence[float], terms: int, weighting: Weighting
) -> DataFrame:
    """Rows of `ppmi`. Each task streams one whole period, and keeps only its own rows' counts.

    So token ids are shuffled, once for each shard, and partial counts, which are larger, never.
    """
    share_of_a_core = sum(period_tokens) / streams.sparkSession.sparkContext.defaultParallelism
    tokens_per_shard = min(_TOKENS_PER_SHARD, share_of_a_core)
    counts = [max(1, math.ceil(tokens / tokens_per_shard)) for tokens in period_tokens]
    shards = [Shard(period, i, count) for period, count in enumerate(counts) for i in range(count)]
    first_tasks = F.lit([0, *np.cumsum(counts).tolist()])
    tasks = F.sequence(first_tasks[F.col("period")], first_tasks[F.col("period") + 1] - 1)
    copies = streams.select("terms", F.explode(tasks).alias("task"))

    def count_shard(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        task = TaskContext.get()
        assert task is not None
        return ppmi_rows(batches, shards[task.partitionId()], terms, weighting)

    return map_partitions(route(copies, len(shards), F.col("task")), count_shard, PPMI.schema)


def _texts_with_spans(context: StepContext, articles: DataFrame, numbers: list[int]) -> DataFrame:
    link = context.builds["link"].id
    mentions = context.read(MENTIONS, link).where(F.isnotnull("person_id"))
    spans = (
        mentions.unionByName(context.read(OMISSIONS, link), allowMissingColumns=True)
        .groupBy("article_id")
        .agg(F.collect_list(F.struct("start", "end", "person_id")).alias("spans"))
    )
    place = F.call_function("array_position", F.lit(numbers), F.col("number"))
    period = (place - 1).cast("int").alias("period")
    kept = articles.select(
        F.col("id").alias("article_id"), "published", "section", period, *RECORD_KEY
    ).where(F.col("period") >= 0)
    return with_text(context, kept.join(spans, "article_id", "left")).drop(*RECORD_KEY)


def _vocabulary(context: StepContext, texts: DataFrame) -> tuple[pa.Table, int, int]:
    """The terms in matrix order, the corpus's size in tokens, and the uses that a term needed."""
    partial_uses = map_partitions(texts.select("text", "spans"), key_uses, KEY_USES)
    uses = partial_uses.groupBy("key").agg(F.sum("uses").alias("uses")).persist()
    try:
        tokens = uses.agg(F.sum("uses")).collect()[0][0] or 0
        min_count = context.settings.vocabulary.min_count or default_min_count(tokens)
        people = context.read(PEOPLE, context.builds["link"].id).select(
            F.concat(F.lit(PERSON_PREFIX), "person_id").alias("key"), "person_id", "person"
        )
        rows = uses.where(F.col("uses") >= min_count).join(people, "key", "left").collect()
    finally:
        uses.unpersist()
    if not rows:
        raise InputError(
            f"No term is used {min_count} times in these {tokens:,} tokens. "
            "Add articles, or lower vocabulary.min_count."
        )
    rows.sort(key=lambda row: (row.person_id is None, -row.uses, row.key))
    terms = {
        "key": [row.key for row in rows],
        "term": [row.person or row.key for row in rows],
        "person_id": pa.array([row.person_id for row in rows], pa.string()),
    }
    return pa.table(terms), tokens, min_count


def _store_vocabulary(context: StepContext, terms: pa.Table, periods: int) -> None:
    rows = context.store.read(PPMI, context.build, ["term_id", "period", "uses"])
    uses = np.zeros((len(terms), periods), np.int64)
    uses[rows["term_id"].to_numpy(), rows["period"].to_numpy()] = rows["uses"].to_numpy()
    by_term = pa.FixedSizeListArray.from_arrays(uses.ravel(), periods)
    terms = terms.append_column("term_id", [np.arange(len(terms))]).append_column("uses", by_term)
    context.store.append(VOCABULARY, context.build, terms, row_group=len(terms))
