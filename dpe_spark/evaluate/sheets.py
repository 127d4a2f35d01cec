"""Read a small table of people and dates, as a spreadsheet or Wikidata's query page saves it."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, timedelta
from pathlib import Path
from typing import Any

import orjson

from dpe_spark.errors import InputError
from dpe_spark.ingest.columns import fold
from dpe_spark.ingest.csv_files import read_csv
from dpe_spark.ingest.dates import Dates
from dpe_spark.ingest.records import Record, UnreadableFile

# Folded, best first: in Wikidata's results the bare name often holds an address.
_USUAL_NAMES = {
    "role": "rolelabel roleen officelabel positionlabel role office position post",
    "person": "personlabel holderlabel itemlabel nameen name person holder",
    "start": "start startdate starttime from since date year",
    "end": "end enddate endtime to until",
}
_STILL_IN_POST = {"", "-", "–", "present", "current", "incumbent", "now", "na", "n/a", "null"}
# How SPARQL's own TSV, whose header starts with a question mark, writes a value.
_RDF_LITERAL = re.compile(r'"(.*)"(?:@[\w-]+|\^\^\S+)?')
_YEAR_OR_MONTH = re.compile(r"(\d{4})(?:-(0[1-9]|1[0-2]))?")


@dataclass(frozen=True)
class Days:
    """From `first` up to, and without, `stop`."""

    first: date
    stop: date

    def shared_with(self, other: "Days") -> int:
        return max(0, (min(self.stop, other.stop) - max(self.first, other.first)).days)


@dataclass(frozen=True)
class Post:
    role: str
    spellings: tuple[str, ...]
    """Of the person's name."""
    start: Days
    """One day, or the month or year if no more is known."""
    held: Days


def read_posts(path: Path, required: Sequence[str]) -> tuple[list[Post], int]:
    """The rows that have a start, and how many lack one, as many of Wikidata's do."""
    try:
        rows = list(_rows(read_text(path), _Columns(required)))
        dates = Dates(UTC, None, lambda: (row[c] for _, row in rows for c in ("start", "end")))
        posts = [_post(place, row, dates) for place, row in rows if row["start"]]
        if not posts:
            raise UnreadableFile("no row has a start date")
    except UnreadableFile as error:
        raise InputError(f"Cannot read {path}: {error}.") from None
    return posts, len(rows) - len(posts)


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"Cannot read {path}: it is not UTF-8 text. Save it as that.") from None


@dataclass(frozen=True)
class _Columns:
    required: Sequence[str]

    def mapping(self, names: Iterable[str]) -> dict[str, str]:
        folded = {fold(name): name for name in names}
        found = {c: [n for n in usual.split() if n in folded] for c, usual in _USUAL_NAMES.items()}
        return {column: folded[names[0]] for column, names in found.items() if names}

    def is_whole(self, names: Iterable[str]) -> bool:
        return set(self.required) <= self.mapping(names).keys()

    def check_distinct(self, names: Sequence[str]) -> None:
        if twice := [name for name in self.mapping(names).values() if names.count(name) > 1]:
            raise UnreadableFile(f"it has two columns named {twice[0]}")

    def complaint(self, names: Sequence[str]) -> str:
        found = ", ".join(name[:40] for name in names[:40])
        return f"it needs the columns {', '.join(self.required)}, and has: {found}"


def _rows(text: str, columns: _Columns) -> Iterator[tuple[str, dict[str, str]]]:
    is_json = text.lstrip().startswith(("{", "["))
    records = _json_records(text, columns) if is_json else _csv_records(text, columns)
    for position, cells, fault in records:
        place = f"{'result' if is_json else 'line'} {position}"
        if fault:
            raise UnreadableFile(f"{place} has {fault}")
        found = {column: cells[name].strip() for column, name in columns.mapping(cells).items()}
        row = dict.fromkeys(_USUAL_NAMES, "") | found
        if row["start"] and (blank := [c for c in columns.required if c != "end" and not row[c]]):
            raise UnreadableFile(f"{place} has no {blank[0]}")
        yield place, row


def _csv_records(text: str, columns: _Columns) -> Iterator[Record]:
    if not text.startswith("?"):
        yield from read_csv(io.StringIO(text.rstrip("\n") + "\n"), columns)
        return
    header, *lines = (line.split("\t") for line in text.split("\n"))
    if not columns.is_whole(header):
        raise UnreadableFile(columns.complaint(header))
    for number, cells in enumerate(lines, 2):
        if any(cells):
            yield Record(number, dict(zip(header, map(_plain, cells), strict=False)))


def _plain(cell: str) -> str:
    literal = _RDF_LITERAL.fullmatch(cell.strip())
    return re.sub(r"\\(.)", r"\1", literal[1]) if literal else cell


def _json_records(text: str, columns: _Columns) -> list[Record]:
    """SPARQL's own JSON, or the plain list of objects that the query page also offers."""
    try:
        document: Any = orjson.loads(text)
        results = document if isinstance(document, list) else document["results"]["bindings"]
        rows = [
            {name: str(v["value"] if isinstance(v, dict) else v or "") for name, v in row.items()}
            for row in results
        ]
    except orjson.JSONDecodeError:
        raise UnreadableFile("its JSON is broken, as it is when a query times out") from None
    except (AttributeError, KeyError, TypeError):
        raise UnreadableFile("its JSON is not a list of rows or a SPARQL result") from None
    # JSON leaves out what is empty, and it may be that nobody has left their post.
    names = list(dict.fromkeys(name for row in rows for name in row))
    if rows and not columns.is_whole([*names, "end"]):
        raise UnreadableFile(columns.complaint(names))
    return [Record(n, dict.fromkeys(names, "") | row) for n, row in enumerate(rows, 1)]


def _post(place: str, row: dict[str, str], dates: Dates) -> Post:
    start, stop = _days(place, row["start"], dates), date.max
    if row["end"].casefold() not in _STILL_IN_POST:
        end = _days(place, row["end"], dates)
        # The day of a handover is the successor's.
        stop = end.first if (end.stop - end.first).days == 1 else end.stop
    if stop < start.first:
        raise UnreadableFile(f"{place} ends ({row['end']}) before it starts ({row['start']})")
    spellings = tuple(filter(None, map(str.strip, row["person"].split("|"))))
    return Post(" ".join(row["role"].casefold().split()), spellings, start, Days(start.first, stop))


def month_days(first: int, stop: int) -> Days:
    """Months are numbered as in `periods.py`."""
    return Days(*(date(month // 12, month % 12 + 1, 1) for month in (first, stop)))


def _days(place: str, text: str, dates: Dates) -> Days:
    if (vague := _YEAR_OR_MONTH.fullmatch(text)) and 0 < int(vague[1]) < date.max.year:
        first = int(vague[1]) * 12 + int(vague[2] or 1) - 1
        return month_days(first, first + (1 if vague[2] else 12))
    try:
        moment = dates.read(text)
    except UnreadableFile:
        raise UnreadableFile(
            f"{text} in {place} could have the day or the month first. Write dates as 2016-07-13"
        ) from None
    if moment is None:
        raise UnreadableFile(f"{text!r} in {place} is not a date")
    return Days(moment.date(), moment.date() + timedelta(1))
