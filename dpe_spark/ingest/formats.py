"""Choose the reader for a file."""

import io
import json
import re
from collections.abc import Iterator

from dpe_spark.ingest import limits
from dpe_spark.ingest.columns import Columns
from dpe_spark.ingest.csv_files import read_csv
from dpe_spark.ingest.json_files import read_json_document, read_json_lines
from dpe_spark.ingest.parquet_files import read_parquet
from dpe_spark.ingest.records import ENCODING_ADVICE, Record, UnreadableFile
from dpe_spark.ingest.sources import Source, format_of
from dpe_spark.ingest.streams import unpacked

_OPENS_DOCUMENT = re.compile(r"\s*(?:\[\s*[\[\]{]|\{ *[\r\n])")
_LINE_OPENS_OBJECT = re.compile(r"[\r\n]\{")
_OPENING_BYTES = 1 << 16


def read_records(source: Source, columns: Columns, encoding: str | None) -> Iterator[Record]:
    if source.size > limits.FILE_BYTES:
        raise UnreadableFile(f"it is over the limit of {limits.FILE_BYTES:,} bytes. Split it")
    if format_of(source.address) == "parquet":
        yield from read_parquet(source, columns)
        return
    with unpacked(source) as (stream, name):
        if stream.peek().startswith(b"PAR1"):
            yield from read_parquet(source, columns)
            return
        encoding = encoding or json.detect_encoding(stream.peek())
        try:
            yield from _read_text(stream, format_of(name), columns, encoding)
        except UnicodeError:
            raise UnreadableFile(f"it is not {encoding} text: {ENCODING_ADVICE}") from None


def _read_text(
    stream: io.BufferedReader, named: str | None, columns: Columns, encoding: str
) -> Iterator[Record]:
    if named == "other":
        raise UnreadableFile("it is not JSON, CSV or Parquet. Save it as one, or unpack it")
    opening = stream.peek()[:_OPENING_BYTES].decode(encoding, "ignore")
    if named == "csv" or not (named or opening.lstrip().startswith(("{", "["))):
        # Strictly: a table in another encoding must fail, not just lose its rows with accents.
        return read_csv(io.TextIOWrapper(stream, encoding, newline=""), columns)
    # JSON is Unicode by its standard, so a bad byte is damage, and spoils only its own record.
    text = io.TextIOWrapper(stream, encoding, "surrogateescape", newline="")
    is_lines = named == "jsonl" or _LINE_OPENS_OBJECT.search(opening)
    if is_lines and not _OPENS_DOCUMENT.match(opening):
        return read_json_lines(text, columns)
    return read_json_document(text, columns)
