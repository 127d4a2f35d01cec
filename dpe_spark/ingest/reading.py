"""Turn one file into rows of `records`: each is an article, or is set aside with its reason."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any
from zipfile import BadZipFile

import pyarrow as pa

from dpe_spark.ingest import limits
from dpe_spark.ingest.articles import NO_COLUMN, NO_TEXT, ArticleMaker, SkippedType
from dpe_spark.ingest.columns import Columns, Mapping
from dpe_spark.ingest.formats import read_records
from dpe_spark.ingest.records import BadRecord, Record, UnreadableFile
from dpe_spark.ingest.sources import Source
from dpe_spark.ingest.tables import RECORDS
from dpe_spark.settings import Settings

_BATCH_ROWS = 2048
_BATCH_CHARACTERS = 4 << 20
# A file with this many faults before its first article is not read to the end.
_HOPELESS_FAULTS = 10_000
_DAMAGE = (OSError, UnicodeError, OverflowError, BadZipFile, pa.ArrowException)


@dataclass
class FileReport:
    """What became of one file."""

    stored: int = 0
    rejected: Counter[str] = field(default_factory=Counter)
    mappings: Counter[Mapping] = field(default_factory=Counter)
    """How many articles were read with each choice of columns."""
    failure: str | None = None


def read_files(
    files: Iterable[tuple[Source, Settings, str]], reports: dict[str, FileReport]
) -> Iterator[pa.RecordBatch]:
    """Stream some files' records, and report on each file under its value of `read`."""
    rows: list[dict[str, Any]] = []
    characters = 0
    for source, settings, read in files:
        reports[read] = FileReport()
        for row in read_file(source, settings, reports[read]):
            row["read"] = read
            rows.append(row)
            characters += len(row["text"])
            if len(rows) >= _BATCH_ROWS or characters >= _BATCH_CHARACTERS:
                yield pa.RecordBatch.from_pylist(rows, RECORDS.schema)
                rows, characters = [], 0
    if rows:
        yield pa.RecordBatch.from_pylist(rows, RECORDS.schema)


def read_file(source: Source, settings: Settings, report: FileReport) -> Iterator[dict[str, Any]]:
    """Stream one file's records, and fill in its report."""
    try:
        yield from _rows(source, settings, report)
    except UnreadableFile as error:
        report.failure = _failure(source, str(error))
    except _DAMAGE as error:
        report.failure = _failure(source, f"it is cut off or unreadable ({str(error).rstrip('.')})")


def _rows(source: Source, settings: Settings, report: FileReport) -> Iterator[dict[str, Any]]:
    columns = Columns(settings.ingest)

    def records() -> Iterator[Record]:
        return read_records(source, columns, settings.ingest.encoding)

    maker = ArticleMaker(columns, settings, records)
    faults = _Faults()
    for record in records():
        try:
            row, mapping = maker.make(record)
            report.stored += 1
            report.mappings[mapping] += 1
        except BadRecord as error:
            row = {"id": maker.id_of(record), "text": _raw(record), "reason": str(error)}
            report.rejected[str(error)] += 1
            if not isinstance(error, SkippedType):
                faults.add(str(error), record)
        row["source"], row["position"] = source.address, record.position
        yield row
        if faults.total >= _HOPELESS_FAULTS and not report.stored:
            break
    # Where each article has a file of its own, an empty article is not a broken file.
    if faults.total > report.stored and faults.counts != {NO_TEXT: 1}:
        raise UnreadableFile(faults.complaint(report, maker))


@dataclass
class _Faults:
    total: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    first: dict[str, Record] = field(default_factory=dict)

    def add(self, reason: str, record: Record) -> None:
        self.total += 1
        self.counts[reason] += 1
        self.first.setdefault(reason, record)

    def complaint(self, report: FileReport, maker: ArticleMaker) -> str:
        ((reason, _),) = self.counts.most_common(1)
        example = self.first[reason]
        if reason in NO_COLUMN.values() and not report.stored:
            return maker.columns_complaint(example)
        # The message is stored, and no withdrawal erases it, so it quotes no article.
        date = maker.bad_date(example, reason)
        return (
            f"{self.total:,} of {report.stored + report.rejected.total():,} records read are "
            f"rejects. The commonest reason is: {reason}. The first such is at position "
            f"{example.position:,}{f': {date!r}' if date else ''}. lake.rejects() has them all"
        )


def _raw(record: Record) -> str:
    value = record.value
    try:
        raw = (
            value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
        )
    except RecursionError:
        raw = ""
    return raw[: limits.ARTICLE_CHARACTERS].encode(errors="backslashreplace").decode()


def _failure(source: Source, cause: str) -> str:
    """The cause quotes the file, and a terminal would obey its control characters."""
    message = f"Cannot use {source.address}: {cause}."
    return "".join(character if character.isprintable() else "?" for character in message)
