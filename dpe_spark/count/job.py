"""The count step on Spark."""

import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from dpe_spark.count.drafts import DRAFTS, KEY_USES, encode, write_drafts
from dpe_spark.count.ppmi import Shard, ppmi_rows
from dpe_spark.count.spans import SPANS, read_spans
from dpe_spark.count.tables import PPMI, STREAMS, VOCABULARY
from dpe_spark.count.terms import PERSON_PREFIX
from dpe_spark.count.thresholds import default_min_count, thin_periods
from dpe_spark.count.weighting import Weighting, weighting_for
from dpe_spark.errors import InputError
from dpe_spark.grouping import runs
from dpe_spark.ingest.texts import TEXT_KEY, TextFrame, current_articles, texts_of
from dpe_spark.lake.context import StepContext
from dpe_spark.lake.frames import map_partitions, one_task_each, own
from dpe_spark.lake.journal import Facts
from dpe_spark.lake.task_files import TaskFiles
from dpe_spark.link.tables import MENTIONS, OMISSIONS, PEOPLE
from dpe_spark.periods import MONTHS_IN, period_label

log = logging.getLogger(__name__)

# Every shard reads its whole period, so fewer are quicker. This many tokens need about a gigabyte.
_TOKENS_PER_SHARD = 95_000_000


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

    texts = texts_of(context, _with_spans(context, articles, numbers), sum(characters.values()))
    try:
        tokens, drafts, uses = _store_drafts(context, texts)
        min_count = context.settings.vocabulary.min_count or default_min_count(tokens)
        vocabulary = _vocabulary(context, uses, tokens, min_count)
        keys = vocabulary["key"].combine_chunks()
        _store_streams(context, drafts, keys)
    finally:
        # A failed job's other tasks may still be writing. Vacuum deletes what is left.
        with suppress(OSError):
            context.store.discard(DRAFTS.name, context.build)

    sizes = [tokens * characters[number] / sum(characters.values()) for number in numbers]
    streams = context.store.dataset(STREAMS, context.build)
    people = len(keys) - vocabulary["person_id"].null_count
    weighting = weighting_for(context.settings.counting, len(keys), people)
    store_ppmi(context, streams, sizes, len(keys), weighting)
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


def store_ppmi(
    context: StepContext,
    streams: ds.Dataset,
    period_tokens: Sequence[float],
    terms: int,
    weighting: Weighting,
) -> None:
    """Each task reads one whole period's term ids, and keeps only its own rows' counts.

    So nothing is shuffled, least of all partial counts, which are larger than the ids.
    """
    share_of_a_core = sum(period_tokens) / context.spark.sparkContext.defaultParallelism
    tokens_per_shard = min(_TOKENS_PER_SHARD, share_of_a_core)
    counts = [max(1, math.ceil(tokens / tokens_per_shard)) for tokens in period_tokens]
    shards = [Shard(period, i, count) for period, count in enumerate(counts) for i in range(count)]
    # The longest first, so that none is left to run alone at the end.
    shards.sort(key=lambda shard: -period_tokens[shard.period])

    def count(task: Iterator[pa.RecordBatch], files: TaskFiles) -> None:
        for shard in own(task, shards):
            where = pc.field("period") == shard.period
            articles = streams.to_batches(["terms"], filter=where, use_threads=False)
            if rows := list(ppmi_rows(articles, shard, terms, weighting)):
                # Compressing would save only a third, and be paid for again by train.
                files.write(PPMI, [pa.Table.from_batches(rows)], compression="none", row_group=2048)

    context.write_in_tasks(one_task_each(context.spark, len(shards)), count)


def _with_spans(context: StepContext, articles: DataFrame, numbers: list[int]) -> DataFrame:
    """The articles of the kept periods, with the `spans` that linking found in them."""
    link = context.builds["link"].id
    datasets = (context.store.dataset(table, link) for table in (MENTIONS, OMISSIONS))
    files = [file for dataset in datasets for file in dataset.get_fragments()]

    def packed(task: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
        return map(read_spans, own(task, files))

    spans = map_partitions(one_task_each(context.spark, len(files)), packed, SPANS)
    spans = spans.groupBy("article_id").agg(F.collect_list("spans").alias("spans"))
    place = F.call_function("array_position", F.lit(numbers), F.col("number"))
    period = (place - 1).cast("int").alias("period")
    kept = articles.select(
        F.col("id").alias("article_id"), "published", "section", period, *TEXT_KEY
    )
    # Spark cannot tell how large the spans are, and would send them all through the driver.
    return kept.where(F.col("period") >= 0).join(spans.hint("shuffle_hash"), "article_id", "left")


def _store_drafts(context: StepContext, texts: TextFrame) -> tuple[int, ds.Dataset, DataFrame]:
    """Gives the corpus's size in tokens, the drafts, and the uses of each key in each task."""
    add_text = texts.add_text
    tokens, files = context.write_uncommitted(
        texts.rows, lambda share, files: write_drafts(add_text(share), files)
    )
    drafts, uses = (
        [f"{table.name}/{file.path}" for file in files if file.table == table]
        for table in (DRAFTS, KEY_USES)
    )
    return sum(tokens), context.store.dataset_of(DRAFTS, drafts), context.read_files(KEY_USES, uses)


def _store_streams(context: StepContext, drafts: ds.Dataset, vocabulary: pa.Array) -> None:
    shares = list(drafts.get_fragments())

    def store(task: Iterator[pa.RecordBatch], files: TaskFiles) -> None:
        for share in own(task, shares):
            # Each period in row groups of its own, which a shard can read alone.
            rows = pa.Table.from_batches(encode(share, vocabulary)).sort_by("period")
            bounds = runs(rows["period"].to_numpy())
            files.write(STREAMS, (rows[start:stop] for start, stop in bounds), row_group=2048)

    context.write_in_tasks(one_task_each(context.spark, len(shares)), store)


def _vocabulary(context: StepContext, uses: DataFrame, tokens: int, min_count: int) -> pa.Table:
    """The terms in matrix order."""
    people = context.read(PEOPLE, context.builds["link"].id).select(
        F.concat(F.lit(PERSON_PREFIX), "person_id").alias("key"), "person_id", "person"
    )
    summed = uses.groupBy("key").agg(F.sum("uses").alias("uses"))
    frequent = summed.where(F.col("uses") >= min_count)
    columns = "key", F.coalesce("person", "key"), "person_id", "uses"
    rows = frequent.join(people, "key", "left").select(*columns).collect()
    if not rows:
        raise InputError(
            f"No term is used {min_count} times in these {tokens:,} tokens. "
            "Add articles, or lower vocabulary.min_count."
        )
    key, term, person_id, count = map(pa.array, zip(*rows, strict=True))
    terms = pa.table({"key": key, "term": term, "person_id": person_id.cast(pa.string())})
    order = pa.table({"is_word": person_id.is_null(), "rarity": pc.negate(count), "key": key})
    return terms.take(pc.sort_indices(order, [(c, "ascending") for c in order.column_names]))


def _store_vocabulary(context: StepContext, terms: pa.Table, periods: int) -> None:
    rows = context.store.read(PPMI, context.build, ["term_id", "period", "uses"])
    uses = np.zeros((len(terms), periods), np.int64)
    uses[rows["term_id"].to_numpy(), rows["period"].to_numpy()] = rows["uses"].to_numpy()
    by_term = pa.FixedSizeListArray.from_arrays(uses.ravel(), periods)
    terms = terms.append_column("term_id", [np.arange(len(terms))]).append_column("uses", by_term)
    context.store.append(VOCABULARY, context.build, terms, row_group=len(terms))
