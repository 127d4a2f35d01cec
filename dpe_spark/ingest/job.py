"""The ingest step on Spark."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from pyspark import AccumulatorParam
from pyspark.sql import Window
from pyspark.sql import functions as F

from dpe_spark.errors import InputError
from dpe_spark.ingest.reading import FileReport, read_file
from dpe_spark.ingest.sources import Source, list_sources
from dpe_spark.ingest.tables import ARTICLES, FILES, RECORDS
from dpe_spark.lake.context import StepContext
from dpe_spark.lake.frames import map_partitions, route, task_count
from dpe_spark.lake.journal import Build, Facts, digest
from dpe_spark.lake.store import Store
from dpe_spark.settings import Settings

log = logging.getLogger(__name__)

_FILE_BYTES_PER_TASK = 48 << 20


@dataclass(frozen=True)
class Plan:
    """The files to read, and the earlier readings that still count. False if nothing changes."""

    sources: list[Source]
    kept: list[dict[str, Any]]
    timezone_changed: bool

    def __bool__(self) -> bool:
        return bool(self.sources) or self.timezone_changed


def plan(store: Store, last: Build | None, settings: Settings, inputs: Sequence[str]) -> Plan:
    readings = store.read(FILES, last.id).to_pylist() if last else []
    how = _reading_settings(settings)
    done = {_source_of(r) for r in readings if not r["failure"] and r["settings"] == how}
    sources = [source for source in list_sources(inputs) if source not in done]
    again = set(sources)
    return Plan(
        sources,
        kept=[reading for reading in readings if _source_of(reading) not in again],
        timezone_changed=last is not None and last.facts["timezone"] != settings.timezone.key,
    )


def run(context: StepContext, work: Plan) -> Facts:
    reports = _store_records(context, work.sources) if work.sources else []
    readings = work.kept + [
        {
            "read": digest(context.build, source.address),
            "source": source.address,
            "size": source.size,
            "file_modified": source.modified,
            "settings": _reading_settings(context.settings),
            "records": context.build,
            "stored": report.stored,
            "rejected": report.rejected.total(),
            "failure": report.failure,
        }
        for source, report in zip(work.sources, reports, strict=True)
    ]
    context.store.append(FILES, context.build, pa.Table.from_pylist(readings, FILES.schema))
    record_builds = sorted({reading["records"] for reading in readings})
    _store_current_articles(context, record_builds)

    sizes = context.store.read(ARTICLES, context.build, ["characters"])["characters"].to_numpy()
    stored = sum(report.stored for report in reports)
    rejected = sum((report.rejected for report in reports), Counter[str]())
    log.info(
        f"Read {stored + rejected.total():,} records from {len(reports):,} files: {stored:,} "
        f"stored, {rejected.total():,} set aside. The lake holds {len(sizes):,} articles."
    )
    return {
        "files_read": len(reports),
        "stored": stored,
        "rejected": dict(rejected),
        "failures": [report.failure for report in reports if report.failure],
        "articles": len(sizes),
        "characters": int(sizes.sum()),
        "timezone": context.settings.timezone.key,
        "record_builds": record_builds,
    }


def failure(build: Build) -> InputError | None:
    failures = build.facts["failures"]
    return InputError("\n".join(failures)) if failures else None


def _reading_settings(settings: Settings) -> str:
    return settings.model_dump_json(include={"timezone", "ingest"})


def _source_of(reading: dict[str, Any]) -> Source:
    return Source(reading["source"], reading["size"], reading["file_modified"])


class _Merged(AccumulatorParam[dict[int, FileReport]]):
    """Reports by file number, so that a task which runs twice is counted once."""

    def zero(self, value: dict[int, FileReport]) -> dict[int, FileReport]:
        return {}

    def addInPlace(
        self, value1: dict[int, FileReport], value2: dict[int, FileReport]
    ) -> dict[int, FileReport]:
        value1.update(value2)
        return value1


def _store_records(context: StepContext, sources: list[Source]) -> list[FileReport]:
    spark, settings, build = context.spark, context.settings, context.build
    reports = spark.sparkContext.accumulator({}, _Merged())
    tasks = task_count(spark, sum(source.size for source in sources), _FILE_BYTES_PER_TASK)
    largest_first = sorted(enumerate(sources), key=lambda numbered: -numbered[1].size)

    def read_share(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for task in (task for batch in batches for task in batch["id"].to_pylist()):
            for number, source in largest_first[task::tasks]:
                report, read = FileReport(), digest(build, source.address)
                for rows in read_file(source, settings, report):
                    column = rows.schema.get_field_index("read")
                    yield rows.set_column(column, "read", pa.repeat(read, len(rows)))
                reports.add({number: report})

    records = map_partitions(spark.range(0, tasks, 1, tasks), read_share, RECORDS.schema)
    # Each task writes one range of hashes, however the text was spread over the files.
    prefix = F.conv(F.substring("text_hash", 1, 4), 16, 10).cast("long")
    task = F.coalesce(prefix * tasks / 0x10000, F.col("position") % tasks)
    context.write(RECORDS, route(records, tasks, task).sortWithinPartitions("text_hash"))
    return [reports.value[number] for number in range(len(sources))]


def _store_current_articles(context: StepContext, record_builds: list[str]) -> None:
    files = context.read(FILES, context.build).where(F.isnull("failure"))
    revisions = (
        context.read(RECORDS, record_builds)
        .where(F.isnull("reason"))
        .join(F.broadcast(files.select("read", "file_modified")), "read")
    )
    newest_first = Window.partitionBy("id").orderBy(
        *map(F.desc_nulls_last, ["modified", "file_modified", "source", "position", "text_hash"])
    )
    local = F.from_utc_timestamp("published", context.settings.timezone.key)
    current = (
        revisions.withColumn("rank", F.row_number().over(newest_first))
        .where(F.col("rank") == 1)
        .withColumn("month", F.year(local) * 12 + F.month(local) - 1)
    )
    context.write(ARTICLES, current)
