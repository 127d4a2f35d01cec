"""Tagging and counting by two executors, beside one. Linux only.

    python -m benchmarks.executors LAKE

Each executor is a JVM of its own with one core. The whole cluster, driver included, is held to as
many cores as it has executors, or else one executor's JVM and Python would use a core each.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyspark

import dpe_spark
from dpe_spark.count import job as count
from dpe_spark.lake.context import StepContext
from dpe_spark.pipeline import run_steps
from dpe_spark.sample.newspaper import write_newspaper
from dpe_spark.settings.choices import settings_from
from dpe_spark.tag import job as tag

NEEDED = {"builds", "runs", "records", "files", "articles", "mentions", "omissions", "people"}


def warm_up():
    """Each executor starts its JVM and Python once, however large the corpus."""
    with tempfile.TemporaryDirectory() as folder:
        write_newspaper(Path(folder, "dumps"))
        steps = ["ingest", "tag", "link", "count"]
        run_steps(Path(folder, "lake"), [f"{folder}/dumps"], steps=steps)


def time_steps(lake):
    """Prints each step's seconds, in a copy of the lake that has no tags."""
    warm_up()
    with tempfile.TemporaryDirectory(dir=Path(lake).parent) as copy:
        for table in (path for path in Path(lake).iterdir() if path.name in NEEDED):
            shutil.copytree(table, Path(copy, table.name), copy_function=os.link)
        model = dpe_spark.open_lake(copy).model
        settings, builds = settings_from(model.run.settings), model.run.builds
        context = StepContext(model.store, model.journal, settings, builds, "timed", "timed")
        for step in (tag, count):
            began = time.perf_counter()
            step.run(context)
            print(time.perf_counter() - began)


def on_cluster(lake, executors):
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:executors]))
    master = f"--master local-cluster[{executors},1,2048] --conf spark.executor.memory=2g"
    environment = os.environ | {
        "PYSPARK_SUBMIT_ARGS": f"{master} --conf spark.ui.enabled=false pyspark-shell",
        "SPARK_HOME": pyspark.__path__[0],
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.12",
    }
    command = ["taskset", "-c", cores, sys.executable, "-m", __spec__.name, lake, "--inside"]
    return [float(line) for line in subprocess.check_output(command, env=environment).split()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.inside:
        time_steps(arguments.lake)
        return
    two, one = (on_cluster(arguments.lake, executors) for executors in (2, 1))
    for step, slow, fast in zip(("tag", "count"), one, two, strict=True):
        print(f"{step}: one executor {slow:.0f} s, two {fast:.0f} s: {slow / fast:.2f} times")


if __name__ == "__main__":
    main()
