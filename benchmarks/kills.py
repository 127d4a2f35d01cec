"""Kill runs at random moments, and check that nothing is lost or repeated.

    python -m benchmarks.kills FOLDER SCRATCH [--kills 20]

The folder's files arrive in four lots. Each kill ends the driver, its JVM or all their processes
at a random moment of a random step. The last finished model must then answer unchanged, and at the
end the lake must equal one that was built in peace.
"""

import argparse
import random
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

import dpe_spark
from dpe_spark.lake.store import Store
from dpe_spark.pipeline import STEPS
from dpe_spark.tag.tables import TAGS
from tests.lakes import contents

LOTS = 4


def command(files, lake):
    return [sys.executable, "-m", "dpe_spark", "run", *files, "--lake", lake]


def run_and_kill(files, lake, usual_seconds, chance):
    """Gives the step that the kill cut short, or None if the run finished first."""
    run = subprocess.Popen(command(files, lake), stderr=subprocess.PIPE, text=True)
    steps_to_pass = chance.choice([0, 1, 1, 2])
    for line in run.stderr:
        step, _, event = line.strip().partition(": ")
        if event == "starting" and (steps_to_pass := steps_to_pass - 1) < 0:
            time.sleep(chance.random() * usual_seconds[step])
            driver = psutil.Process(run.pid)
            family = [driver, *driver.children(recursive=True)]
            for victim in chance.choice([family[:1], family[1:2] or family, family]):
                with suppress(psutil.NoSuchProcess):
                    victim.kill()
            break
    started = [line for line in run.stderr if line.endswith(": starting\n")]
    return None if run.wait() == 0 else (started or [step])[-1].partition(":")[0]


def answers(lake):
    model = dpe_spark.open_lake(lake).model
    vectors = [model.space(period).vectors.tobytes() for period in range(len(model.periods))]
    return model.build("train").id, (vectors, contents(lake))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--kills", type=int, default=20)
    arguments, chance = parser.parse_args(), random.Random(0)
    files = sorted(shutil.copytree(arguments.folder, arguments.scratch / "dumps").iterdir())
    calm, lake = arguments.scratch / "calm", arguments.scratch / "killed"
    subprocess.run(command(files, calm), check=True)
    usual_seconds = {s: b.seconds for s, b in dpe_spark.open_lake(calm).model.run.builds.items()}

    cut_short, lots, step = [], 1, None
    subprocess.run(command(files[: len(files) // LOTS], lake), check=True)
    finished = answers(lake)
    while len(cut_short) < arguments.kills:
        # Once every lot is in, a touched file gives the run something to do.
        if step is None and (lots := lots + 1) > LOTS:
            chance.choice(files).touch()
        step = run_and_kill(files[: len(files) * lots // LOTS], lake, usual_seconds, chance)
        now = answers(lake)
        assert now[0] != finished[0] or now == finished, "the finished model changed"
        finished = now
        cut_short += [step] if step else []
        print(f"{len(cut_short)} kills", step, flush=True)

    subprocess.run(command(files, lake), check=True)
    assert contents(lake) == contents(calm)
    tagger = dpe_spark.open_lake(lake).model.build("tag").facts["tagger"]
    tagged = [sorted(Store(at).read(TAGS, tagger)["text_hash"].to_pylist()) for at in (lake, calm)]
    assert tagged[0] == tagged[1]
    print("Nothing lost or repeated. Kills by step:", {s: cut_short.count(s) for s in STEPS})


if __name__ == "__main__":
    main()
