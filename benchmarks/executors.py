"""Tagging and counting by two executors, beside one. Linux only.

    python -m benchmarks.executors LAKE

Each executor is a JVM of its own with one core. The whole cluster, driver included, is held to as
many cores as it has executors, or else one executor's JVM and Python would use a core each. The two
clusters take turns, so that a busy spell does not fall on one of them alone.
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

STEPS = {"tag": tag, "count": count}
NEEDED = {"builds", "runs", "records", "files", "articles", "mentions", "omissions", "people"}
# A step gets no further round once it has taken so long.
ROUNDS, ENOUGH_SECONDS = 3, 600


def time_step(step, lake):
    """In a copy of the lake that has no tags."""
    with tempfile.TemporaryDirectory(dir=Path(lake).parent) as copy:
        for table in (path for path in Path(lake).iterdir() if path.name in NEEDED):
            shutil.copytree(table, Path(copy, table.name), copy_function=os.link)
        model = dpe_spark.open_lake(copy).model
        settings, builds = settings_from(model.run.settings), model.run.builds
        context = StepContext(model.store, model.journal, settings, builds, "timed", "timed")
        began = time.perf_counter()
        STEPS[step].run(context)
        return time.perf_counter() - began


def serve(lake):
    """Prints the seconds of each step that is named on the standard input."""
    with tempfile.TemporaryDirectory() as folder:
        sample = Path(folder, "lake")
        write_newspaper(Path(folder, "dumps"))
        run_steps(sample, [f"{folder}/dumps"], steps=["ingest", "tag", "link"])
        print("ready", flush=True)
        for step in map(str.strip, sys.stdin):
            # A run starts its Python workers once, but Spark ends them between turns.
            time_step(step, sample)
            print(time_step(step, lake), flush=True)


def start_cluster(lake, executors):
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:executors]))
    options = (
        f"--master local-cluster[{executors},1,2048] --conf spark.executor.memory=2g "
        # As in conf/cluster.properties. Java would choose its collector by the number of cores.
        "--conf spark.executor.extraJavaOptions=-XX:+UseParallelGC --conf spark.ui.enabled=false"
    )
    environment = os.environ | {
        "PYSPARK_SUBMIT_ARGS": f"{options} pyspark-shell",
        "SPARK_HOME": pyspark.__path__[0],
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.12",
    }
    command = ["taskset", "-c", cores, sys.executable, "-m", __spec__.name, lake, "--inside"]
    pipe = subprocess.PIPE
    cluster = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, text=True)
    assert cluster.stdout.readline() == "ready\n"
    return cluster


def take_turn(cluster, step):
    print(step, file=cluster.stdin, flush=True)
    return float(cluster.stdout.readline())


def report(label, one, two):
    print(f"{label}: one executor {one:.0f} s, two {two:.0f} s: {one / two:.2f} times", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.inside:
        serve(arguments.lake)
        return
    with start_cluster(arguments.lake, 1) as one, start_cluster(arguments.lake, 2) as two:
        for step in STEPS:
            rounds = []
            for number in range(1, ROUNDS + 1):
                rounds.append((take_turn(one, step), take_turn(two, step)))
                report(f"{step}, round {number}", *rounds[-1])
                if sum(map(sum, rounds)) > ENOUGH_SECONDS:
                    break
            report(f"{step}, in all", *map(sum, zip(*rounds, strict=True)))


if __name__ == "__main__":
    main()
