"""The cost of one more month, beside a full run over the months before it.

    python -m benchmarks.incremental FOLDER NEW_LAKE

The folder has a file for each month, as `benchmarks.grow` writes them.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import dpe_spark


def timed_run(label, files, lake):
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "dpe_spark", "run", *files, "--lake", lake], check=True)
    seconds, builds = time.perf_counter() - began, dpe_spark.open_lake(lake).model.run.builds
    print(f"{label}: {seconds:.1f} s", flush=True)
    return seconds, builds


def describe(builds):
    print("  " + ", ".join(f"{step} {build.seconds:.0f} s" for step, build in builds.items()))
    ingest, tag, count = (builds[step].facts for step in ("ingest", "tag", "count"))
    print(
        f"  read {ingest['files_read']:,} files and tagged {tag['texts_tagged']:,} texts, of "
        f"{ingest['articles']:,} articles; {count['tokens']:,} tokens, {count['terms']:,} terms"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("lake")
    arguments = parser.parse_args()
    files = sorted(arguments.folder.iterdir())
    full, builds = timed_run("All but the last month", files[:-1], arguments.lake)
    describe(builds)
    added, builds = timed_run("The last month", files, arguments.lake)
    describe(builds)
    timed_run("Nothing new", files, arguments.lake)
    print(f"One more month costs {added / full:.2f} of a full run")


if __name__ == "__main__":
    main()
