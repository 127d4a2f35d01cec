"""The ingest step on Spark."""

import logging
from collections.abc import Iterator
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc
from pyspark import AccumulatorParam
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from dpe_spark.ingest.plan import Plan, Reading, source_of
from dpe_spark.ingest.reading import FileReport, read_files
from dpe_spark.ingest.sources import Source, is_compressed
from dpe_spark.ingest.stored import withdrawn_ids
from dpe_spark.ingest.summary import summarise
from dpe_spark.ingest.tables import ARTICLES, FILES, RECORDS, WITHDRAWN
from dpe_spark.ingest.texts import hash_range
from dpe_spark.lake.context import StepContext
from dpe_spark.lake.frames import map_partitions, one_task_each, own, route, task_count
from dpe_spark.lake.journal import Facts, digest
from dpe_spark.settings import Settings

log = logging.getLogger(__name__)

_TEXT_BYTES_PER_TASK = 128 << 20
_USUAL_COMPRESSION = 3
_NEWEST_FIRST = ("modified", "file_modified", "source", "position", "text_hash")


def run(context: StepContext, work: Plan) -> Facts:
    reports = _store_records(context, work.to_read) if work.to_read else {}
    facts = summarise(reports.values(), context.settings.ingest)
    readings = _readings(context.build, work, reports)
    context.store.append(FILES, context.build, pa.Table.from_pylist(readings, FILES.schema))
    withdrawn = _store_withdrawn(context, work)

    record_builds = sorted({reading["records"] for reading in readings})
    revision_count = sum(reading["stored"] for reading in readings if not reading["failure"])
    articles = characters = conflicts = 0
    if revision_count:
        revisions = _revisions(context, record_builds, without_withdrawn=withdrawn > 0)
        _store_current_articles(context, revisions)
        sums = F.count("*"), F.coalesce(F.sum("characters"), F.lit(0))
        articles, characters = context.read(ARTICLES, context.build).agg(*sums).collect()[0]
        conflicts = _count_undated_conflicts(revisions) if revision_count > articles else 0
    log.info(f"The lake holds {articles:,} articles.")
    if revision_count > articles:
        log.info(
            f"  {revision_count - articles:,} more records are repeats, earlier revisions or "
            f"withdrawn. {conflicts:,} conflicts were settled without a modified date, by the "
            "files' times and order."
        )
    return facts | {
        "articles": articles,
        "characters": characters,
        "superseded": revision_count - articles,
        "undated_conflicts": conflicts,
        "withdrawn": withdrawn,
        "timezone": context.settings.timezone.key,
        "record_builds": record_builds,
    }


class _Merged(AccumulatorParam[dict[str, FileReport]]):
    """Reports by reading, so that a task which runs twice is counted once."""

    def zero(self, value: dict[str, FileReport]) -> dict[str, FileReport]:
        return {}

    def addInPlace(
        self, value1: dict[str, FileReport], value2: dict[str, FileReport]
    ) -> dict[str, FileReport]:
        value1.update(value2)
        return value1


def _store_records(context: StepContext, to_read: dict[Source, str]) -> dict[Source, FileReport]:
    spark, build = context.spark, context.build
    reports = spark.sparkContext.accumulator({}, _Merged())
    tasks = task_count(spark, sum(map(_text_bytes, to_read)), _TEXT_BYTES_PER_TASK)
    settings_of = cache(Settings.model_validate_json)
    largest_first = [
        (source, settings_of(to_read[source]), digest(build, source.address))
        for source in sorted(to_read, key=_text_bytes, reverse=True)
    ]

    def read_share(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for task in own(batches, range(tasks)):
            share: dict[str, FileReport] = {}
            yield from read_files(largest_first[task::tasks], share)
            reports.add(share)

    records = map_partitions(one_task_each(spark, tasks), read_share, RECORDS.schema)
    # Each task writes one range of hashes, however the text was spread over the files.
    task = F.coalesce(hash_range(tasks), F.col("position") % tasks)
    context.write(RECORDS, route(records, tasks, task).sortWithinPartitions("text_hash"))
    return {source: reports.value[digest(build, source.address)] for source in to_read}


def _text_bytes(source: Source) -> int:
    return source.size * (_USUAL_COMPRESSION if is_compressed(source.address) else 1)


def _readings(build: str, work: Plan, reports: dict[Source, FileReport]) -> list[Reading]:
    """Earlier versions of a file still count, and a failure never displaces a sound reading."""
    tried = {source.address for source in reports}
    sound = {source for source, report in reports.items() if not report.failure}
    kept = [
        reading
        for reading in work.earlier
        if not (reading["source"] in tried if reading["failure"] else source_of(reading) in sound)
    ]
    return kept + [
        {
            "read": digest(build, source.address),
            "source": source.address,
            "size": source.size,
            "file_modified": source.modified,
            "settings": work.to_read[source],
            "records": build,
            "stored": report.stored,
            "rejected": report.rejected.total(),
            "failure": report.failure,
        }
        for source, report in reports.items()
    ]


def _store_withdrawn(context: StepContext, work: Plan) -> int:
    ids = set(work.newly_withdrawn)
    if ids and work.last:
        is_listed = pc.field("id").isin(list(ids))
        found = context.store.read(ARTICLES, work.last.id, ["id"], is_listed)["id"].to_pylist()
        log.info(f"Withdrew {len(found):,} articles.")
        if unknown := sorted(ids.difference(found)):
            log.warning(
                f"{len(unknown):,} of the ids, such as {unknown[0]!r}, name no article in the "
                "lake. They stay withdrawn, should such an article arrive."
            )
    if work.last:
        ids.update(withdrawn_ids(context.store, work.last).to_pylist())
    if ids:
        context.store.append(WITHDRAWN, context.build, pa.table({"id": sorted(ids)}))
    return len(ids)


def _revisions(context: StepContext, builds: list[str], *, without_withdrawn: bool) -> DataFrame:
    files = context.read(FILES, context.build).where(F.isnull("failure"))
    revisions = (
        context.read(RECORDS, builds)
        .where(F.isnull("reason"))
        .join(files.select("read", "file_modified"), "read")
    )
    if without_withdrawn:
        return revisions.join(context.read(WITHDRAWN, context.build), "id", "left_anti")
    return revisions


def _store_current_articles(context: StepContext, revisions: DataFrame) -> None:
    newest_first = Window.partitionBy("id").orderBy(*map(F.desc_nulls_last, _NEWEST_FIRST))
    local = F.from_utc_timestamp("published", context.settings.timezone.key)
    current = (
        revisions.withColumn("rank", F.row_number().over(newest_first))
        .where(F.col("rank") == 1)
        .withColumn("month", F.year(local) * 12 + F.month(local) - 1)
    )
    context.write(ARTICLES, current)


def _count_undated_conflicts(revisions: DataFrame) -> int:
    """The ids whose differing revisions tie on `modified`, or have none."""
    latest = F.max("modified").over(Window.partitionBy("id"))
    content = F.xxhash64("text_hash", "published", "section", "title")
    return (
        revisions.withColumn("is_tied", F.col("modified").eqNullSafe(latest))
        .where("is_tied")
        .groupBy("id")
        .agg((F.min(content) != F.max(content)).alias("differs"))
        .where("differs")
        .count()
    )
