"""Stream the records of CSV and TSV."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice, repeat
from typing import Any, TextIO

from dpe_spark.ingest import limits
from dpe_spark.ingest.columns import Header
from dpe_spark.ingest.records import Record, UnreadableFile
from dpe_spark.ingest.streams import lines

_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 50
_SNIFFED_CHARACTERS = 1000


def read_csv(text: TextIO, columns: Header) -> Iterator[Record]:
    csv.field_size_limit(limits.RECORD_CHARACTERS)
    feed = _Feed(lines(text))
    header, dialect = _find_header(feed, columns)
    rows = csv.reader(feed, strict=True, **dialect)
    while True:
        position = feed.start_row()
        try:
            cells = next(rows, None)
        except csv.Error:
            # Tab-separated files often quote nothing, so that a text may open with a quotation.
            cells = feed.row[0].rstrip("\r\n").split("\t")
            is_literal = dialect["delimiter"] == "\t" and len(cells) == len(header)
            if feed.is_spent and not (is_literal and feed.row[0].endswith(("\n", "\r"))):
                raise UnreadableFile(
                    f"it is cut off: a quotation mark in line {position:,} is never closed"
                ) from None
            feed.rewind_to_second_line()
            if not is_literal:
                yield Record(position, feed.row[0], 'a stray quotation mark (CSV writes it "")')
                continue
        if cells is None:
            return
        if cells == header or not any(map(str.strip, cells)):
            continue
        if any(map(str.strip, cells[len(header) :])):
            yield Record(position, "".join(feed.row), "more cells than the header has")
        elif 1 < len(cells) < len(header) and feed.ends_mid_line():
            raise UnreadableFile(f"it is cut off in line {position:,}")
        else:
            yield Record(position, dict(zip(header, chain(cells, repeat("")), strict=False)))


def _find_header(feed: "_Feed", columns: Header) -> tuple[list[str], dict[str, Any]]:
    """The first line that names the required columns. Titles and notes may stand above it."""
    widest: list[str] = []
    for line in islice(feed, _LINES_ABOVE_HEADER):
        try:
            sniffed = csv.Sniffer().sniff(line[:_SNIFFED_CHARACTERS].rstrip("\r\n"), _DELIMITERS)
            delimiter, spaced = sniffed.delimiter, sniffed.skipinitialspace
        except csv.Error:
            delimiter, spaced = ",", False
        dialect: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": spaced}
        header = next(csv.reader([line], **dialect))
        if columns.is_whole(header):
            columns.check_distinct(header)
            return header, dialect
        names = [name for name in header if name.strip()]
        if len(names) > len(widest) and len(widest) < 2:
            widest = names
    if widest:
        raise UnreadableFile(columns.complaint(widest))
    return [], {"delimiter": ","}


class _Feed:
    """Gives lines to the CSV reader, and keeps those of the current row in case it is broken."""

    def __init__(self, source: Iterator[str]) -> None:
        self._source, self._again = source, deque[str]()
        self._given = self._row_characters = 0
        self.row: list[str] = []
        self.is_spent = False

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        line = self._again.popleft() if self._again else next(self._source, None)
        if line is None:
            self.is_spent = True
            raise StopIteration
        self._given += 1
        self._row_characters += len(line)
        if self._row_characters > limits.RECORD_CHARACTERS:
            raise UnreadableFile(
                f"the row in line {self._given - len(self.row):,} is over the limit of "
                f"{limits.RECORD_CHARACTERS:,} characters, or a quotation mark is never closed"
            )
        self.row.append(line)
        return line

    def start_row(self) -> int:
        """Gives the number of the next line."""
        self.row, self._row_characters, self.is_spent = [], 0, False
        return self._given + 1

    def rewind_to_second_line(self) -> None:
        """A stray quotation mark swallows the rows after it. Give those out again."""
        self._again.extendleft(reversed(self.row[1:]))
        self._given -= len(self.row) - 1

    def ends_mid_line(self) -> bool:
        return not self.row[-1].endswith(("\n", "\r"))
