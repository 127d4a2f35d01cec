"""The analyse step on Spark."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyspark import StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from dpe_spark.analyse.calendar import StoryUnit, is_unfinished, story_unit
from dpe_spark.analyse.changes import comparisons, with_q_values
from dpe_spark.analyse.contexts import ORDER, Coverage, by_person, context_rows
from dpe_spark.analyse.drift import OUTLINES, PANEL, outlines, shared_drift
from dpe_spark.analyse.meanings import cosine_distances, term_meanings
from dpe_spark.analyse.namesakes import centred_on_usage, namesakes
from dpe_spark.analyse.profiles import profiles
from dpe_spark.analyse.pronouns import term_kinds
from dpe_spark.analyse.sparse import Floats
from dpe_spark.analyse.tables import (
    CHANGES,
    COMPARISON,
    CONTEXTS,
    MEANINGS,
    NAMESAKES,
    PROFILES,
    SIGNIFICANT,
)
from dpe_spark.analyse.wording import period_samples, term_weights
from dpe_spark.count.tables import STREAMS, VOCABULARY
from dpe_spark.lake.context import StepContext
from dpe_spark.lake.frames import map_batches, map_partitions, route, task_count
from dpe_spark.lake.journal import Facts
from dpe_spark.lake.packing import pack
from dpe_spark.periods import MONTHS_IN
from dpe_spark.train.tables import VECTORS

log = logging.getLogger(__name__)

_MENTIONS_PER_TASK = 1_000_000
# Comparing one of a person's periods costs about as much as reading this many mentions.
_MENTIONS_PER_PERIOD = 400


def run(context: StepContext) -> Facts:
    count = context.builds["count"]
    people = count.facts["people"]
    if not people:
        return {"changes": 0, "significant": 0, "namesakes": 0}
    vocabulary = context.store.read(VOCABULARY, count.id).sort_by("term_id")
    uses = np.stack(vocabulary["uses"].to_numpy())
    weights = term_weights(vocabulary["term"], uses)
    kinds = term_kinds(vocabulary["term"].to_pylist(), people)
    meanings = _store_meanings(context, len(uses))
    shared = context.spark.sparkContext.broadcast(
        centred_on_usage(meanings, weights * uses.sum(axis=1))
    )

    streams = context.read(STREAMS, count.id)
    days = _days_by_period(streams)
    unit = story_unit(days)
    contexts = _contexts(streams, uses[:people], kinds, unit).persist(StorageLevel.DISK_ONLY)
    try:
        context.write(CONTEXTS, contexts)
        contexts_alone = contexts.drop("article_id", "published")
        changes = _changes(context, contexts_alone, weights)
        flags = _collect(
            contexts_alone, lambda c: namesakes(c, weights, shared.value), NAMESAKES.schema
        )
        counted = _each_person(contexts_alone, partial(profiles, people=people), PROFILES.schema)
        context.write(PROFILES, counted.sortWithinPartitions("period", "term_id"))
    finally:
        contexts.unpersist()
        shared.unpersist()
    if len(flags):
        context.store.append(NAMESAKES, context.build, flags)

    significant = pc.sum(pc.less(changes["q_value"], SIGNIFICANT), min_count=0).as_py()
    log.info(f"{significant:,} of {len(changes):,} changes tested are significant")
    return {
        "changes": len(changes),
        "significant": significant,
        "namesakes": len(flags) // 2,
        "story": unit,
        "unfinished": _unfinished_period(context, days),
    }


def _vectors_by_period(context: StepContext, terms: int) -> Iterator[pa.Table]:
    """Of the first so many terms."""
    vectors = context.store.dataset(VECTORS, context.builds["train"].id)
    for period in range(len(context.builds["count"].facts["periods"])):
        yield vectors.to_table(
            filter=(pc.field("period") == period) & (pc.field("term_id") < terms)
        )


def _store_meanings(context: StepContext, terms: int) -> NDArray[np.float32]:
    meanings = term_meanings(_vectors_by_period(context, terms), terms)
    packed = pack(meanings, np.arange(terms + 1) * meanings.shape[1])
    rows = pa.table({"term_id": np.arange(terms), "vector": packed})
    context.store.append(MEANINGS, context.build, rows)
    return meanings


def _days_by_period(streams: DataFrame) -> dict[int, list[int]]:
    days = defaultdict(list)
    for period, day in (
        streams.select("period", F.unix_date(F.to_date("published"))).distinct().collect()
    ):
        days[period].append(day)
    return days


def _unfinished_period(context: StepContext, days: dict[int, list[int]]) -> str | None:
    facts, last = context.builds["count"].facts, max(days)
    end_month = (facts["period_numbers"][last] + 1) * MONTHS_IN[context.settings.periods.length]
    recent = days[last] + days.get(last - 1, [])
    return facts["periods"][last] if is_unfinished(recent, end_month) else None


def _contexts(
    streams: DataFrame, mentions: NDArray[np.int64], kinds: NDArray[np.int8], unit: StoryUnit
) -> DataFrame:
    """Rows of `contexts`. Each task gets a run of people, so that a query reads one file."""
    work = (mentions + _MENTIONS_PER_PERIOD * (mentions > 0)).sum(axis=1)
    tasks = task_count(streams.sparkSession, work.sum(), _MENTIONS_PER_TASK)
    task_of = (work.cumsum() - work) * tasks // work.sum()

    def routed(articles: pa.RecordBatch) -> pa.RecordBatch:
        rows = context_rows(articles, kinds, unit)
        return rows.append_column("task", task_of[rows["term_id"].to_numpy()])

    rows = map_batches(streams, routed, CONTEXTS.schema.append(pa.field("task", pa.int32())))
    return route(rows, tasks, F.col("task")).drop("task").sortWithinPartitions(*ORDER)


def _changes(context: StepContext, contexts: DataFrame, weights: Floats) -> pa.Table:
    facts = context.builds["count"].facts
    periods = len(facts["periods"])
    samples = partial(
        period_samples, weights=weights, min_articles=context.settings.analysis.min_articles
    )
    panel = _collect(
        contexts.where(F.col("term_id") < PANEL),
        lambda c: outlines(c.term_id, samples(c)),
        OUTLINES,
    )
    drift = context.spark.sparkContext.broadcast(shared_drift(panel, periods, len(weights)))
    rows = _collect(contexts, lambda c: comparisons(c.term_id, samples(c), drift.value), COMPARISON)
    drift.unpersist()
    if not len(rows):
        return CHANGES.schema.empty_table()

    cosines = cosine_distances(rows, _vectors_by_period(context, facts["people"]))
    rows = with_q_values(rows).append_column("cosine_distance", [cosines])
    context.store.append(CHANGES, context.build, rows)
    return rows


def _each_person(
    contexts: DataFrame, describe: Callable[[Coverage], pa.Table], schema: pa.Schema
) -> DataFrame:
    def describe_each(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
        return map(describe, by_person(batches))

    return map_partitions(contexts, describe_each, schema)


def _collect(
    contexts: DataFrame, describe: Callable[[Coverage], pa.Table], schema: pa.Schema
) -> pa.Table:
    """For results with at most a row for each person and period."""
    rows = _each_person(contexts, describe, schema).collect()
    return pa.Table.from_pylist([row.asDict() for row in rows], schema)
