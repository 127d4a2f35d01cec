"""A lake on a real S3-compatible server."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pyarrow.fs
import pytest

from dpe_spark.lake.addresses import open_address
from dpe_spark.lake.lock import writing
from dpe_spark.pipeline import run_steps
from tests.lakes import contents, few_invented_articles, write_dump
from tests.programs import free_port, is_listening, program, running, wait_until

KEY, SECRET = "invented-key-id", "invented-secret-key"


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    ports = {service: free_port() for service in ("master", "volume", "filer", "s3")}
    identity = {"name": "test", "credentials": [{"accessKey": KEY, "secretKey": SECRET}]}
    config = tmp_path / "s3.json"
    config.write_text(json.dumps({"identities": [identity | {"actions": ["Admin"]}]}))
    command = [program("weed"), "server", f"-dir={tmp_path}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
    command += ["-s3", f"-s3.config={config}", "-s3.port.iceberg=0", "-master.telemetry=false"]
    command += ["-volume.max=20", "-master.volumeSizeLimitMB=64"]
    for service, port in ports.items():
        command += [f"-{service}.port={port}", f"-{service}.port.grpc={free_port()}"]
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3']}",
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }.items():
        monkeypatch.setenv(name, value)
    with running(command, tmp_path / "weed.log", cwd=tmp_path):
        wait_until(lambda: is_listening(ports["s3"]), 60)
        endpoint = f"http://127.0.0.1:{ports['s3']}"
        files = pyarrow.fs.S3FileSystem(
            endpoint_override=endpoint, region="us-east-1", allow_bucket_creation=True
        )
        files.create_dir("news")
        yield files


def test_a_lake_on_s3_is_written_locked_asked_and_vacuumed(spark, bucket, tmp_path, dpe):
    dump = write_dump(tmp_path / "dump.jsonl", few_invented_articles(every=20))
    pyarrow.fs.copy_files(dump, "news/dumps/dump.jsonl", destination_filesystem=bucket)
    # Another process, because a JVM takes its credentials from the environment that it starts in.
    command = [sys.executable, "-m", "dpe_spark", "run", "s3a://news/dumps"]
    run = subprocess.run([*command, "--lake", "s3a://news/lake"], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr

    with writing("s3a://news/lake"):
        code, _, errors = dpe("run", "--lake", "s3a://news/lake")
        assert (code, socket.gethostname() in errors) == (3, True)
    assert dpe("vacuum", "--lake", "s3://news/lake")[0] == 0
    run_steps(tmp_path / "local", [dump])
    assert contents("s3a://news/lake") == contents(tmp_path / "local")

    spark_log = Path(run.stderr.partition("logs to ")[2].splitlines()[0]).read_text()
    status = dpe("status", "--lake", "s3a://news/lake", "--format", "json")[1]
    filesystem, root = open_address("s3a://news/lake")
    stored = filesystem.get_file_info(pyarrow.fs.FileSelector(root, recursive=True))
    logs = [filesystem.open_input_stream(f.path).read() for f in stored if f.extension == "json"]
    for written in (run.stdout, run.stderr, spark_log, status, b"".join(logs).decode()):
        assert KEY not in written
        assert SECRET not in written
