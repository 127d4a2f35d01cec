"""How long each question takes, from a cold command and from Python, and beside gensim.

    python -m benchmarks.queries LAKE [--gensim PYTHON]

The lake must be analysed. Each command runs in a new process: once untimed, so that Python's
bytecode is compiled (as installing does) and the lake's files are cached, then three times timed.
The famous person is the most mentioned, whose answers are the slowest.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import dpe_spark
from benchmarks.queries_peer import milliseconds
from dpe_spark.link.tables import PEOPLE

DPE = [sys.executable, "-m", "dpe_spark"]
HELP_TARGET, TARGET = 0.3, 1.5
UNTARGETED = ("status", "contrast")
REPEATS, ROUNDS, QUERIES = 3, 5, 100


def commands(lake):
    """Each command's arguments and exit code, by its label."""
    famous = lake.people(top=1)["person"][0].as_py()
    someone = lake.model.store.dataset(PEOPLE, lake.model.build("link").id).head(1000)
    obscure = someone.sort_by("mentions")["person"][0].as_py()
    change = next(row for row in lake.changes(famous).to_pylist() if row["gained"])
    when = ["--period", change["period"]]
    answered = {
        "status": ["status"],
        "people": ["people"],
        "people --period": ["people", *when],
        "people FAMOUS": ["people", famous],
        "people famous": ["people", famous.lower()],
        "people OBSCURE": ["people", obscure],
        "neighbours --period": ["neighbours", famous, *when],
        "neighbours famous --period": ["neighbours", famous.lower(), *when],
        "neighbours": ["neighbours", famous],
        "role": ["role", famous, *when],
        "changes": ["changes"],
        "changes FAMOUS": ["changes", famous],
        "evidence --period": ["evidence", famous, *when],
        "evidence --word": ["evidence", famous, "--word", change["gained"][0]],
        "contrast": ["contrast"],
    }
    misspelt = {"people MISSPELT": (["people", f"{famous}qq"], 2)}
    return {label: (arguments, 0) for label, arguments in answered.items()} | misspelt


def cold(arguments, exit_code, environment):
    """Seconds on the clock, and of processor time."""
    spent, began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    done = subprocess.run([*DPE, *arguments], capture_output=True, env=environment, check=False)
    elapsed = time.perf_counter() - began
    assert done.returncode == exit_code, (arguments, done.stderr)
    return elapsed, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - spent


def time_commands(lake, path, scratch):
    environment = os.environ | {"PYTHONPYCACHEPREFIX": scratch, "PYTHONDONTWRITEBYTECODE": ""}
    asked = {label: ([*own, "--lake", path], code) for label, (own, code) in commands(lake).items()}
    print(f"{'dpe':28}{'first s':>9}{'median s':>10}{'CPU s':>8}{'target s':>10}")
    for label, (arguments, code) in ({"--help": (["--help"], 0)} | asked).items():
        first, *timed = (cold(arguments, code, environment) for _ in range(1 + REPEATS))
        clock, cpu = map(statistics.median, zip(*timed, strict=True))
        target = HELP_TARGET if label == "--help" else TARGET
        verdict = "" if label in UNTARGETED else f"{target:10}" + "  missed" * (clock >= target)
        print(f"{label:28}{first[0]:9.2f}{clock:10.2f}{cpu:8.2f}{verdict}", flush=True)
    clock, cpu = cold(["report", "--lake", path, "--out", f"{scratch}/report.html"], 0, environment)
    print(f"{'report, in one run':28}{clock:19.2f}{cpu:8.2f}", flush=True)


def time_python(lake):
    famous = lake.people(top=1)["person"][0].as_py()
    period = lake.changes(famous)["period"][0].as_py()
    questions = {
        "people(top=25)": lambda: lake.people(top=25),
        "audit": lambda: lake.audit(famous),
        "neighbours": lambda: lake.neighbours(famous, period),
        "role": lambda: lake.role(famous, period),
        "changes": lake.changes,
        "changes(famous)": lambda: lake.changes(famous),
        "evidence": lambda: lake.evidence(famous, period),
    }
    print(f"\n{'Python, asked again':28}{'median ms':>10}")
    for label, question in questions.items():
        print(f"{label:28}{milliseconds([question] * REPEATS):10.1f}", flush=True)


def against_gensim(lake, python, scratch):
    """The two take turns, so that a busy moment does not fall on one of them alone."""
    period, space, saved = lake.periods[-1], lake.model.space(len(lake.periods) - 1), "vectors.npy"
    np.save(Path(scratch, saved), space.vectors)
    keys = lake.model.vocabulary["person_id"].to_pylist()
    names = [keys[term] or lake.model.terms[term] for term in space.term_ids[:QUERIES]]
    questions = [lambda name=name: lake.neighbours(name, period) for name in names]
    script = Path(__file__).with_name("queries_peer.py")
    peer = [python, script, Path(scratch, saved), str(len(names))]
    rounds = [
        (milliseconds(questions), float(subprocess.check_output(peer))) for _ in range(ROUNDS)
    ]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    print(
        f"\nTen neighbours among {len(space.term_ids):,} vectors of {space.vectors.shape[1]}: "
        f"{ours:.2f} ms, and {theirs:.2f} ms by gensim. That is {ours / theirs:.2f} of its time."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake")
    parser.add_argument("--gensim", metavar="PYTHON", help="An interpreter that has gensim.")
    options = parser.parse_args()
    lake = dpe_spark.open_lake(options.lake)
    linked = lake.model.build("link").facts
    print(
        f"{linked['people']:,} people, {linked['mentions']:,} mentions, {len(lake.terms):,} terms, "
        f"{len(lake.periods)} periods\n"
    )
    with TemporaryDirectory() as scratch:
        time_commands(lake, options.lake, scratch)
        time_python(lake)
        if options.gensim:
            against_gensim(lake, options.gensim, scratch)


if __name__ == "__main__":
    main()
