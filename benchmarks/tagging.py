"""Accuracy, speed and memory of the taggers. Linux only, as it reads /proc.

python -m benchmarks.tagging fast CORPUS LABELLED_FOLDER SPACY_PYTHON
python -m benchmarks.tagging cascade CORPUS LABELLED_FOLDER
"""

import json
import os
import random
import subprocess
import time
from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq
import typer
from threadpoolctl import threadpool_limits

from dpe_spark.ingest.reading import FileReport, read_file
from dpe_spark.ingest.sources import list_sources
from dpe_spark.ingest.texts import TextFrame
from dpe_spark.lake.session import spark_session
from dpe_spark.settings import Settings
from dpe_spark.settings.tag import Tagging
from dpe_spark.tag.direct import tag_texts
from dpe_spark.tag.engines import ENGINES
from dpe_spark.tag.labelled import LabelledText, read_labelled
from dpe_spark.tag.scoring import score_names
from dpe_spark.text.tokens import tokenise

# The slow taggers are timed on a random sample of this many characters.
SAMPLES = {"spaCy": 1_500_000, "spark-nlp": 400_000, "cascade": 6_000_000}

Sets = Mapping[str, Sequence[LabelledText]]
app = typer.Typer(add_completion=False)


@app.command()
def fast(corpus: str, labelled: Path, spacy_python: Path) -> None:
    """`fast` beside spaCy on one core, and the memory of Spark's workers."""
    texts, sets = read_corpus(corpus), read_sets(labelled)
    with threadpool_limits(1):
        tag_texts(texts[:10], Tagging())
        began = time.process_time()
        tag_texts(texts, Tagging())
        seconds = time.process_time() - began
    ours = count_tokens(texts) / seconds
    sample = first_characters(texts, SAMPLES["spaCy"])
    timed, scored = run_spacy(spacy_python, [sample, all_texts(sets)])
    theirs = count_tokens(sample) / timed["seconds"]

    report("spaCy", theirs, sets, pa.Table.from_pylist(scored["names"]))
    report("fast", ours, sets, tag_texts(all_texts(sets), Tagging()))
    print(f"fast is {ours / theirs:.0f} times as fast as spaCy")
    for turn, peak in enumerate(worker_peaks(texts, passes=3), 1):
        print(f"Largest worker's peak memory after pass {turn}: {peak / 1024:.0f} MB")


@app.command()
def cascade(corpus: str, labelled: Path) -> None:
    """`cascade` beside `spark-nlp`, counting the CPU time of the JVM and all its workers."""
    texts, sets = read_corpus(corpus), read_sets(labelled)
    speeds, scores = {}, {}
    for engine in ("cascade", "spark-nlp"):
        tagging = Tagging(engine=engine)
        # Scoring comes first, so that the model is loaded and the JVM warm.
        names = tag_texts(all_texts(sets), tagging)
        sample = first_characters(texts, SAMPLES[engine])
        began = family_seconds()
        tag_texts(sample, tagging)
        seconds = family_seconds() - began
        speeds[engine] = count_tokens(sample) / seconds
        scores[engine] = report(engine, speeds[engine], sets, names)
    print(
        f"cascade is {speeds['cascade'] / speeds['spark-nlp']:.1f} times as fast as spark-nlp, "
        f"and {scores['spark-nlp'] - scores['cascade']:.2f} points behind it"
    )


def read_corpus(corpus: str) -> list[str]:
    """Its distinct texts, in a seeded random order."""
    rows = (
        row
        for source in list_sources([corpus], lake="lake")
        for row in read_file(source, Settings(), FileReport())
    )
    texts = sorted({row["text"] for row in rows if not row.get("reason")})
    random.Random(0).shuffle(texts)
    return texts


def read_sets(folder: Path) -> Sets:
    return {path.stem: read_labelled(path) for path in sorted(folder.iterdir())}


def all_texts(sets: Sets) -> list[str]:
    return [text.text for texts in sets.values() for text in texts]


def first_characters(texts: Sequence[str], characters: int) -> list[str]:
    return list(texts[: bisect(list(accumulate(map(len, texts))), characters) + 1])


def count_tokens(texts: Sequence[str]) -> int:
    """By the product's tokeniser, for every tagger alike."""
    return len(tokenise(pa.array(texts)).ids)


def report(tagger: str, speed: float, sets: Sets, names: pa.Table) -> float:
    scores = {}
    for name, texts in sets.items():
        scores[name], names = 100 * score_names(texts, names[: len(texts)]).f1, names[len(texts) :]
    each = ", ".join(f"{name} {f1:.1f}" for name, f1 in scores.items())
    mean = fmean(scores.values())
    print(f"{tagger}: {speed:,.0f} tokens a core-second, mean F1 {mean:.2f} ({each})", flush=True)
    return mean


def run_spacy(python: Path, jobs: Sequence[Sequence[str]]) -> list[dict]:
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [python, Path(__file__).with_name("tagging_peer.py")]
    return json.loads(
        subprocess.check_output(command, input=json.dumps(jobs).encode(), env=one_thread)
    )


def worker_peaks(texts: Sequence[str], passes: int) -> Iterator[int]:
    """In kB, after each pass of the engine over the texts. Spark keeps its workers between them."""
    with TemporaryDirectory() as folder:
        rows = pa.table({"text_hash": list(map(str, range(len(texts)))), "text": texts})
        pq.write_table(rows, Path(folder, "texts.parquet"), row_group_size=2048)
        for _ in range(passes):
            frame = TextFrame(spark_session().read.parquet(folder))
            tagged = ENGINES["fast"].tag(frame, Tagging())
            tagged.write.format("noop").mode("append").save()
            workers = (p for p in family() if "pyspark.daemon" in (p / "cmdline").read_text())
            yield max(
                int((p / "status").read_text().split("VmHWM:")[1].split()[0]) for p in workers
            )


def family(process: Path = Path("/proc/self")) -> Iterator[Path]:
    """This process and all its descendants."""
    yield process
    children = subprocess.run(
        ["pgrep", "-P", process.resolve().name], capture_output=True, text=True
    )
    for child in children.stdout.split():
        yield from family(Path("/proc", child))


def family_seconds() -> float:
    fields = ((process / "stat").read_text().rpartition(")")[2].split() for process in family())
    return sum(int(ticks) for f in fields for ticks in f[11:15]) / os.sysconf("SC_CLK_TCK")


if __name__ == "__main__":
    app()
