"""The analyse step on Spark."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from dpe_spark.analyse.calendar import StoryUnit, is_unfinished, story_unit
from dpe_spark.analyse.changes import with_q_values
from dpe_spark.analyse.drift import Drift, shared_drift
from dpe_spark.analyse.meanings import cosine_distances, term_meanings
from dpe_spark.analyse.namesakes import centred_on_usage
from dpe_spark.analyse.pronouns import term_kinds
from dpe_spark.analyse.tables import CHANGES, CONTEXTS, MEANINGS, NAMESAKES, SIGNIFICANT
from dpe_spark.analyse.tasks import Scoring, findings, send_contexts, store_contexts
from dpe_spark.analyse.wording import term_weights
from dpe_spark.count.tables import STREAMS
from dpe_spark.count.vocabulary import read_vocabulary, term_uses
from dpe_spark.lake.context import StepContext
from dpe_spark.lake.frames import (
    collect_partitions,
    map_partitions,
    one_task_each,
    own,
    route,
    task_count,
)
from dpe_spark.lake.journal import Facts
from dpe_spark.lake.packing import pack
from dpe_spark.lake.parcels import PARCEL
from dpe_spark.periods import MONTHS_IN
from dpe_spark.train.tables import VECTORS

log = logging.getLogger(__name__)

_MENTIONS_PER_TASK = 2_000_000
# Comparing one of a person's periods costs about as much as reading this many mentions.
_MENTIONS_PER_PERIOD = 400


def run(context: StepContext) -> Facts:
    count = context.builds["count"]
    people = count.facts["people"]
    if not people:
        return {"changes": 0, "significant": 0, "namesakes": 0}
    vocabulary = read_vocabulary(context.store, count)
    uses = term_uses(vocabulary)
    weights = term_weights(vocabulary["term"], uses)
    scoring = Scoring(weights, context.settings.analysis.min_articles)
    days = _days_by_period(context.read(STREAMS, count.id))
    unit = story_unit(days)

    kinds = term_kinds(vocabulary["term"].to_pylist(), people)
    parcels = _contexts_by_task(context, uses[:people], kinds, unit)
    panel = context.write_in_tasks(parcels, partial(store_contexts, people=people, scoring=scoring))
    drift = shared_drift(pa.concat_tables(panel), uses.shape[1], len(uses))
    meanings = centred_on_usage(_store_meanings(context, len(uses)), weights * uses.sum(axis=1))

    comparisons, flags = _findings(context, scoring, drift, meanings)
    changes = _store_changes(context, comparisons, people)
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


def _contexts_by_task(
    context: StepContext, mentions: NDArray[np.int64], kinds: NDArray[np.int8], unit: StoryUnit
) -> DataFrame:
    """Parcels of `contexts`. Each task gets a run of people, so that a query reads one file."""
    work = (mentions + _MENTIONS_PER_PERIOD * (mentions > 0)).sum(axis=1)
    tasks = task_count(context.spark, work.sum(), _MENTIONS_PER_TASK)
    task_of = (work.cumsum() - work) * tasks // work.sum()
    files = list(context.store.dataset(STREAMS, context.builds["count"].id).get_fragments())

    def send(task: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
        return (send_contexts(file, kinds, unit, task_of) for file in own(task, files))

    parcels = map_partitions(one_task_each(context.spark, len(files)), send, PARCEL)
    return route(parcels, tasks, F.col("task"))


def _findings(
    context: StepContext, scoring: Scoring, drift: Drift, meanings: NDArray[np.float32]
) -> tuple[pa.Table, pa.Table]:
    """Everyone's comparisons and rows of `namesakes`. Few enough for the driver."""
    files = list(context.store.dataset(CONTEXTS, context.build).get_fragments())
    shared = context.spark.sparkContext.broadcast((scoring, drift, meanings))

    def find(task: Iterator[pa.RecordBatch]) -> tuple[pa.Table, pa.Table]:
        [file] = own(task, files)
        return findings(file, *shared.value)

    try:
        found = collect_partitions(one_task_each(context.spark, len(files)), find)
    finally:
        shared.unpersist()
    comparisons, flags = (
        pa.concat_tables(parts).sort_by("term_id") for parts in zip(*found, strict=True)
    )
    return comparisons, flags


def _store_changes(context: StepContext, comparisons: pa.Table, people: int) -> pa.Table:
    if not len(comparisons):
        return CHANGES.schema.empty_table()
    cosines = cosine_distances(comparisons, _vectors_by_period(context, people))
    changes = with_q_values(comparisons).append_column("cosine_distance", [cosines])
    context.store.append(CHANGES, context.build, changes)
    return changes
