from ipaddress import ip_address

import psutil
import pytest
from pyspark.sql import functions as F

from dpe_spark.errors import DpeError
from dpe_spark.lake.frames import route
from dpe_spark.lake.jars import maven_mirror
from dpe_spark.lake.progress import watched
from dpe_spark.lake.session import require_usable_java


@pytest.mark.parametrize("tasks", [1, 7])
def test_each_row_reaches_the_task_that_it_names(spark, tasks):
    routed = route(spark.range(50), tasks, F.col("id") % tasks)
    placed = routed.select("id", F.spark_partition_id()).collect()
    assert sorted(map(tuple, placed)) == [(n, n % tasks) for n in range(50)]


def test_local_spark_listens_on_loopback_only(spark):
    jvm = psutil.Process(spark.sparkContext._gateway.proc.pid)
    listening = [ip_address(c.laddr.ip) for c in jvm.net_connections() if c.status == "LISTEN"]
    assert listening
    assert all((getattr(ip, "ipv4_mapped", None) or ip).is_loopback for ip in listening)


def test_a_failed_job_is_reported_by_its_cause(spark):
    with pytest.raises(DpeError, match="out of biscuits") as failure, watched("count"):
        spark.range(1).select(F.raise_error("out of biscuits")).collect()
    assert len(str(failure.value).splitlines()) == 2


def test_a_java_that_is_too_new_is_named():
    require_usable_java("1.8")
    with pytest.raises(DpeError, match="this is Java 21"):
        require_usable_java("21")


def test_the_mirror_of_central_is_read_from_mavens_settings(tmp_path):
    settings = tmp_path / "settings.xml"
    assert maven_mirror(settings) is None
    settings.write_text(
        """<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0"><mirrors>
        <mirror><mirrorOf>*,!central</mirrorOf><url>https://other.example</url></mirror>
        <mirror><mirrorOf>central</mirrorOf><url> https://maven.example </url></mirror>
        </mirrors></settings>"""
    )
    assert maven_mirror(settings) == "https://maven.example"
