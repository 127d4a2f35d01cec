"""A whole job by `spark-submit`, beside the same job by `dpe run`, each into a new lake.

    python -m benchmarks.runs INPUT... [OPTIONS OF dpe run]

Both run in local mode, and `spark-submit` has none of its own options.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

import psutil

import dpe_spark

BIN = Path(sys.executable).parent
COMMAND_LINE = [BIN / "python", "-m", "dpe_spark", "run"]
SUBMIT = [BIN / "spark-submit", Path(__file__).parents[1] / "jobs/run.py"]
GB = 1e9


@dataclass
class Costs:
    seconds: float = 0
    memory: int = 0
    """The most that all processes together held."""
    disk: int = 0
    """The most that Spark's own folder held."""
    tasks: list[dict] = field(default_factory=list)
    processes: set[psutil.Process] = field(default_factory=set)

    def watch(self, process, folder):
        with suppress(psutil.NoSuchProcess, FileNotFoundError):
            family = [process, *process.children(recursive=True)]
            self.processes.update(family)
            self.memory = max(self.memory, sum(member.memory_info().rss for member in family))
            self.disk = max(self.disk, sum(f.stat().st_size for f in folder.glob("blockmgr*/*/*")))


def timed_run(command, lake):
    with tempfile.TemporaryDirectory() as name:
        folder, costs = Path(name), Costs()
        (folder / "spark-defaults.conf").write_text(
            f"spark.eventLog.enabled true\nspark.eventLog.dir {folder}\nspark.local.dir {folder}"
        )
        environment = os.environ | {"SPARK_CONF_DIR": name, "PATH": f"{BIN}:{os.environ['PATH']}"}
        began, run = time.perf_counter(), psutil.Popen([*command, "--lake", lake], env=environment)
        while run.poll() is None:
            costs.watch(run, folder)
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                run.wait(1)
        costs.seconds = time.perf_counter() - began
        assert run.returncode == 0
        # The JVM outlives Python by a moment, in which it closes and renames its event log.
        psutil.wait_procs(costs.processes - {run}, timeout=30)
        lines = (line for log in folder.glob("local-*") for line in log.read_text().splitlines())
        costs.tasks = [json.loads(line) for line in lines if '"Task Metrics"' in line]
        return costs


def report_run(label, command, lake):
    """For a run in which every step has work. Gives its seconds."""
    costs = timed_run(command, lake)
    run = dpe_spark.open_lake(lake).model.run
    print(
        f"{label}: {costs.seconds:,.0f} s, with at most {costs.memory / GB:.1f} GB resident "
        f"and {costs.disk / GB:.1f} GB in Spark's own files"
    )
    starts = accumulate((b.seconds for b in run.builds.values()), initial=run.started.timestamp())
    for (step, build), start in zip(run.builds.items(), starts, strict=False):
        metrics = [
            task["Task Metrics"]
            for task in costs.tasks
            if 0 <= task["Task Info"]["Launch Time"] / 1e3 - start < build.seconds
        ]
        longest = max((m["Executor Run Time"] for m in metrics), default=0) / 1e3
        shuffled = sum(m["Shuffle Write Metrics"]["Shuffle Bytes Written"] for m in metrics)
        returned = sum(m["Result Size"] for m in metrics)
        print(
            f"  {step}: {build.seconds:,.0f} s, longest task {longest:.0f} s, "
            f"{shuffled / GB:.2f} GB shuffled, {returned / 1e6:.1f} MB to the driver"
        )
    ingest, tag, link = (run.builds[step].facts for step in ("ingest", "tag", "link"))
    print(
        f"  Read {ingest['files_read']:,} files, tagged {tag['texts_tagged']:,} texts and read "
        f"{link['articles_read']:,} for linking, of {ingest['articles']:,} articles",
        flush=True,
    )
    return costs.seconds


def main():
    seconds = []
    for label, command in (("dpe run", COMMAND_LINE), ("spark-submit", SUBMIT)):
        with tempfile.TemporaryDirectory() as lake:
            seconds.append(report_run(label, [*command, *sys.argv[1:]], lake))
    print(f"spark-submit takes {seconds[1] / seconds[0]:.2f} times as long")


if __name__ == "__main__":
    main()
