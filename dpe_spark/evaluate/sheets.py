"""Read a small table of people and dates, as a spreadsheet or Wikidata's query page saves it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, timedelta
from pathlib import Path
from typing import Any

import orjson

from dpe_spark.ingest.columns import Header
from dpe_spark.ingest.dates import Dates
from dpe_spark.ingest.records import Record, UnreadableFile
from dpe_spark.ingest.small_files import table_rows, text_of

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
    with text_of(path) as text:
        rows = list(_rows(text, Header(_USUAL_NAMES, required)))
        dates = Dates(UTC, None, lambda: (row[c] for _, row in rows for c in ("start", "end")))
        posts = [_post(place, row, dates) for place, row in rows if row["start"]]
        if not posts:
            raise UnreadableFile("no row has a start date")
    return posts, len(rows) - len(posts)


def _rows(text: str, columns: Header) -> Iterator[tuple[str, dict[str, str]]]:
    is_json = text.lstrip().startswith(("{", "["))
    read = _json_records if is_json else _sparql_records if text.startswith("?") else table_rows
    for position, cells, _ in read(text, columns):
        place = f"{'result' if is_json else 'line'} {position}"
        found = {column: cells[name].strip() for column, name in columns.mapping(tuple(cells))}
        row = dict.fromkeys(_USUAL_NAMES, "") | found
        if row["start"] and (blank := [c for c in columns.required if c != "end" and not row[c]]):
            raise UnreadableFile(f"{place} has no {blank[0]}")
        yield place, row


def _sparql_records(text: str, columns: Header) -> Iterator[Record]:
    header, *lines = (line.split("\t") for line in text.split("\n"))
    if not columns.is_whole(header):
        raise UnreadableFile(columns.complaint(header))
    for number, cells in enumerate(lines, 2):
        if any(cells):
            yield Record(number, dict(zip(header, map(_plain, cells), strict=False)))


def _plain(cell: str) -> str:
    literal = _RDF_LITERAL.fullmatch(cell.strip())
    return re.sub(r"\\(.)", r"\1", literal[1]) if literal else cell


def _json_records(text: str, columns: Header) -> list[Record]:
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
