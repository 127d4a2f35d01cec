"""Ingest each format, beside a bare Spark read of the same JSON Lines into Delta.

python -m benchmarks.ingest CORPUS
"""

import argparse
import gzip
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

import orjson
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from deltalake import write_deltalake

from dpe_spark.ingest.reading import FileReport, read_file
from dpe_spark.ingest.sources import list_sources
from dpe_spark.lake.session import spark_session
from dpe_spark.pipeline import run_steps
from dpe_spark.settings import Settings

COLUMNS = ("id", "date", "section", "title", "text")
SCHEMA = pa.schema(dict.fromkeys(COLUMNS, pa.string()))
MOST_CHARACTERS = 250_000_000
PARTS = 8
TINY_FILES = 50_000
ROUNDS = 3


def read_corpus(corpus: str) -> pa.Table:
    articles, characters = {}, 0
    for source in list_sources([corpus], lake=""):
        for row in read_file(source, Settings(), FileReport()):
            if "reason" not in row and characters < MOST_CHARACTERS:
                articles[row["id"]] = row | {"date": row["published"].isoformat()}
                characters += row["characters"]
    return pa.Table.from_pylist(list(articles.values()), SCHEMA)


def json_lines(rows: pa.Table) -> bytes:
    return b"".join(orjson.dumps(row) + b"\n" for row in rows.to_pylist())


WRITERS: dict[str, Callable[[pa.Table, Path], object]] = {
    "jsonl": lambda rows, path: path.write_bytes(json_lines(rows)),
    "jsonl.gz": lambda rows, path: path.write_bytes(gzip.compress(json_lines(rows), 1)),
    "json": lambda rows, path: path.write_bytes(orjson.dumps(rows.to_pylist())),
    "csv": pyarrow.csv.write_csv,
    "parquet": pq.write_table,
    "delta": lambda rows, path: write_deltalake(path.parent, rows, mode="append"),
}
CASES = [
    *((form, PARTS) for form in ("json", "csv", "parquet", "delta")),
    ("jsonl", 1),
    ("jsonl.gz", 1),
    ("jsonl", TINY_FILES),
]


def write(articles: pa.Table, folder: Path, form: str, files: int) -> Path:
    folder.mkdir()
    for n in range(files):
        start, stop = (len(articles) * edge // files for edge in (n, n + 1))
        WRITERS[form](articles[start:stop], folder / f"{n}.{form}")
    return folder


def bare_read(dumps: Path, table: Path) -> None:
    """Spark at its quickest: given the schema, and checking nothing."""
    rows = spark_session().read.schema(", ".join(f"{name} string" for name in COLUMNS))
    rows.json(str(dumps)).write.format("delta").save(str(table))


def ingest(dumps: Path, lake: Path, expected: int) -> None:
    stored = run_steps(lake, [str(dumps)], steps=["ingest"]).builds["ingest"].facts["articles"]
    if stored != expected:
        raise SystemExit(f"{dumps} gave {stored:,} articles, not {expected:,}.")


def seconds(work: Callable[[], None]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def row(name: str, files: int, taken: float, bare: float) -> str:
    return f"{name:<18}{files:>7,} files {taken:6.1f} s {taken / bare:5.1f} x bare"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="any input that `dpe ingest` takes")
    articles = read_corpus(parser.parse_args().corpus)
    print(f"{len(articles):,} articles, {articles.nbytes / 1e6:,.0f} MB")
    with tempfile.TemporaryDirectory() as scratch:
        paths = (Path(scratch, str(number)) for number in count())
        plain = write(articles, next(paths), "jsonl", PARTS)
        rounds = [
            (
                seconds(partial(bare_read, plain, next(paths))),
                seconds(partial(ingest, plain, next(paths), len(articles))),
            )
            for _ in range(1 + ROUNDS)
        ]
        # The first round only warms the JVM.
        bare, ours = map(median, zip(*rounds[1:], strict=True))
        print(row("bare Spark, jsonl", PARTS, bare, bare), f"  median of {ROUNDS}")
        print(row("ingest, jsonl", PARTS, ours, bare), f"  median of {ROUNDS}", flush=True)
        for form, files in CASES:
            dumps = write(articles, next(paths), form, files := min(files, len(articles)))
            work = partial(ingest, dumps, next(paths), len(articles))
            first, again = seconds(work), seconds(work)
            line = row(f"ingest, {form}", files, first, bare)
            print(line, f"  with nothing new: {again:.1f} s", flush=True)


if __name__ == "__main__":
    main()
