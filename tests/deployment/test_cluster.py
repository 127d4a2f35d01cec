"""`spark-submit` to a real standalone cluster, whose executors have only Spark and Python."""

import os
import subprocess
import sys
import venv
from contextlib import ExitStack
from pathlib import Path

import pyspark
import pytest

import dpe_spark
from dpe_spark.pipeline import run_steps
from dpe_spark.settings.choices import read_choices
from tests.lakes import CONF, ROOT, contents, few_invented_articles, write_dump
from tests.programs import free_port, is_listening, kill_tree, running, wait_until

SPARK_HOME = Path(pyspark.__file__).parent
SPARK_CLASS = SPARK_HOME / "bin" / "spark-class"


@pytest.fixture
def environment():
    """Another time zone and hash seed than the local run's, and no way to the checkout."""
    inherited = {key: value for key, value in os.environ.items() if "PYTHON" not in key}
    return inherited | {
        "SPARK_HOME": str(SPARK_HOME),
        "SPARK_SCALA_VERSION": "2.12",
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYTHONHASHSEED": "7",
        "TZ": "Asia/Tokyo",
    }


@pytest.fixture
def cluster(tmp_path, environment):
    """The master's address, and the two workers' processes."""
    port = free_port()
    address = f"spark://127.0.0.1:{port}"
    with ExitStack() as stack:

        def start(name, main_class, *arguments):
            command = [SPARK_CLASS, f"org.apache.spark.deploy.{main_class}", *arguments]
            command += ["--host", "127.0.0.1", "--webui-port", free_port()]
            return stack.enter_context(running(command, tmp_path / f"{name}.log", env=environment))

        start("master", "master.Master", "--port", port)
        wait_until(lambda: is_listening(port))
        size = ["--cores", 1, "--memory", "2g"]
        yield (
            address,
            [
                start(name, "worker.Worker", *size, "--work-dir", tmp_path / name, address)
                for name in ("worker-1", "worker-2")
            ],
        )


def test_a_cluster_that_loses_a_worker_gets_the_local_result(spark, tmp_path, cluster, environment):
    address, workers = cluster
    articles = few_invented_articles(every=20)
    dump = write_dump(tmp_path / "all.jsonl", articles)
    run_steps(tmp_path / "local", [dump], read_choices(CONF / "cluster.toml"))

    for part in range(7):
        write_dump(tmp_path / "dumps" / f"{part}.jsonl", articles[::-1][part::7])
    subprocess.run(["make", "dist", f"DIST={tmp_path}/dist"], cwd=ROOT, check=True)
    venv.create(tmp_path / "bare", symlinks=True)
    overrides = {
        "spark.pyspark.python": tmp_path / "bare" / "bin" / "python",
        "spark.pyspark.driver.python": sys.executable,
        "spark.executor.cores": 1,
        "spark.executor.memory": "2g",
        "spark.sql.shuffle.partitions": 7,
        "spark.ui.enabled": "false",
    }
    command = [SPARK_HOME / "bin" / "spark-submit", "--master", address]
    command += ["--properties-file", CONF / "cluster.properties"]
    command += [part for item in overrides.items() for part in ("--conf", "{}={}".format(*item))]
    command += [ROOT / "jobs" / "run.py", "dumps", "--config", CONF / "cluster.toml"]
    log = tmp_path / "submit.log"
    with running(command, log, cwd=tmp_path, env=environment) as submit:
        wait_until(lambda: "link: starting" in log.read_text() or submit.poll() is not None)
        kill_tree(workers[0])
        assert submit.wait() == 0, log.read_text()[-5000:]

    assert "Lost executor" in log.read_text()
    assert contents(tmp_path / "lake") == contents(tmp_path / "local")
    there, here = (dpe_spark.open_lake(tmp_path / name) for name in ("lake", "local"))
    assert there.model.build("tag").facts["tagger"].startswith("cascade")
    assert there.vector("the", "2003") == pytest.approx(here.vector("the", "2003"), abs=1e-3)
