"""Choose the reader for a file."""

import io
import json
import re
from collections.abc import Iterator

import chardet

from dpe_spark.ingest import limits
from dpe_spark.ingest.columns import Columns
from dpe_spark.ingest.csv_files import read_csv
from dpe_spark.ingest.json_files import read_json_document, read_json_lines
from dpe_spark.ingest.parquet_files import read_parquet
from dpe_spark.ingest.records import Record, UnreadableFile
from dpe_spark.ingest.sources import Source, format_of
from dpe_spark.ingest.streams import unpacked

_CSV_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_ASCII = bytes(range(128))
_OPENS_DOCUMENT = re.compile(r"\s*(?:\[\s*[\[\]{]|\{ *[\r\n])")
_LINE_OPENS_OBJECT = re.compile(r"[\r\n]\{")
_SHOWN_BYTES = 1 << 16


def read_records(source: Source, columns: Columns, encoding: str | None) -> Iterator[Record]:
    if source.size > limits.FILE_BYTES:
        raise UnreadableFile(f"it is over the limit of {limits.FILE_BYTES:,} bytes. Split it")
    if format_of(source.address) == "parquet":
        yield from read_parquet(source, columns)
        return
    with unpacked(source) as (stream, name):
        head, named = stream.peek(), format_of(name)
        if head.startswith(b"PAR1"):
            yield from read_parquet(source, columns)
            return
        encoding = encoding or _encoding(head, named)
        opening = head[:_SHOWN_BYTES].decode(encoding, "ignore").removeprefix("\ufeff")
        if named == "other" or (named is None and "\0" in opening):
            raise UnreadableFile("it is not JSON, CSV or Parquet. Save it as one, or unpack it")
        # Bytes that do not decode are kept, so that they spoil only their own record.
        text = io.TextIOWrapper(stream, _skipping_mark(encoding), "surrogateescape", newline="")
        if named == "csv" or (named is None and not opening.lstrip().startswith(("{", "["))):
            yield from read_csv(text, columns)
        elif _OPENS_DOCUMENT.match(opening):
            yield from read_json_document(text, columns)
        elif named == "jsonl" or _LINE_OPENS_OBJECT.search(opening):
            yield from read_json_lines(text, columns)
        else:
            yield from read_json_document(text, columns)


def _encoding(head: bytes, named: str | None) -> str:
    """JSON is Unicode by its standard. Spreadsheets also write Windows-1252."""
    if named in ("json", "jsonl"):
        return json.detect_encoding(head)
    # Shown more, chardet would take all of a UTF-8 file for Windows-1252 over one damaged byte.
    shown = len(head) - len(head.lstrip(_ASCII)) + 16
    found = chardet.detect(
        head, max_bytes=shown, include_encodings=_CSV_ENCODINGS, no_match_encoding="utf-8"
    )["encoding"]
    return "utf-8" if found in (None, "ascii") else str(found)


def _skipping_mark(encoding: str) -> str:
    return "utf-8-sig" if re.fullmatch("utf.?8", encoding, re.IGNORECASE) else encoding
