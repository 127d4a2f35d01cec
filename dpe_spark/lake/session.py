"""Start Spark, under `spark-submit` or by itself in local mode."""

import logging
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from platformdirs import user_log_path
from pyspark import SparkConf, SparkContext
from pyspark.sql import SparkSession

from dpe_spark.errors import DpeError
from dpe_spark.lake import workers
from dpe_spark.lake.addresses import hadoop_options
from dpe_spark.lake.frames import task_count
from dpe_spark.lake.jars import DELTA, S3, add_library
from dpe_spark.lake.store import TABLE_PROPERTIES, Store

log = logging.getLogger(__name__)

_PARTITIONS = "spark.sql.shuffle.partitions"
_CHARACTERS_PER_TASK = 64_000_000
_UNKNOWN_CHARACTERS = 1_000_000_000

# Results or the lake's format depend on these.
_REQUIRED = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    # Spark would refuse dates before 1900.
    "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
    # Otherwise a write sorts by `build` again, and loses the order that queries rely on.
    "spark.sql.maxConcurrentOutputFileWriters": "2",
} | {
    key.replace("delta.", "spark.databricks.delta.properties.defaults."): value
    for key, value in TABLE_PROPERTIES.items()
}
# The user's own Spark settings win over these.
_TUNED = {
    "spark.app.name": "dpe-spark",
    # A finished step's shuffle files go only when the driver collects its garbage.
    "spark.cleaner.periodicGC.interval": "2min",
    "spark.databricks.delta.snapshotPartitions": "1",
    "spark.databricks.delta.stats.collect": "false",
    "spark.databricks.delta.writeChecksumFile.enabled": "false",
    "spark.hadoop.parquet.block.size": str(2 << 20),
    "spark.hadoop.parquet.compression.codec.zstd.level": "1",
    "spark.hadoop.parquet.page.size.row.check.min": "4",
    "spark.sql.parquet.compression.codec": "zstd",
    "spark.sql.parquet.columnarReaderBatchSize": "512",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "2048",
    "spark.sql.sources.parallelPartitionDiscovery.threshold": "1000",
    "spark.jsl.settings.onnx.intraOpNumThreads": "1",
} | {f"spark.executorEnv.{name}": value for name, value in workers.ENVIRONMENT.items()}
_LOCAL = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
}
# These take effect only where this process starts the JVM.
_LAUNCH = {
    "spark.driver.memory": "4g",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.extraJavaOptions": "-XX:+UseParallelGC -XX:+UseTransparentHugePages",
}


def session_for(store: Store, characters: int | None) -> SparkSession:
    """The session, able to reach this lake and sized for its text, where that is known."""
    spark = spark_session()
    if not spark.sparkContext.getConf().contains(_PARTITIONS):
        # Spark merges small partitions, but not those of a cached frame, and each one costs a
        # Python task.
        tasks = task_count(spark, characters or _UNKNOWN_CHARACTERS, _CHARACTERS_PER_TASK)
        spark.conf.set(_PARTITIONS, str(tasks))
    if store.root.startswith("s3a://"):
        add_library(spark.sparkContext, S3)
        hadoop = spark.sparkContext._jsc.hadoopConfiguration()
        for key, value in hadoop_options().items():
            hadoop.set(key, value)
    return spark


@cache
def spark_session() -> SparkSession:
    """The process's one session, started on first use."""
    if "PYSPARK_GATEWAY_PORT" not in os.environ:
        _launch_jvm()
    SparkContext._ensure_initialized()
    assert SparkContext._jvm
    require_usable_java(SparkContext._jvm.System.getProperty("java.specification.version"))
    conf = SparkConf().setAll(list(_REQUIRED.items()))
    conf.setIfMissing("spark.master", "local[*]")
    is_local = str(conf.get("spark.master")).partition("[")[0] == "local"
    for key, value in (_TUNED | (_LOCAL if is_local else {})).items():
        conf.setIfMissing(key, value)
    context = SparkContext.getOrCreate(conf)
    context.setLogLevel("WARN")
    add_library(context, DELTA)
    return SparkSession(context)


def require_usable_java(version: str) -> None:
    """On Java 21, Spark 3.5 starts, and then fails obscurely at its first use of Arrow."""
    if float(version) >= 21:
        raise DpeError(f"Spark needs Java 17, and this is Java {version}. Point JAVA_HOME at 17.")


def _launch_jvm() -> None:
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise DpeError("Spark needs Java 17. Install it, for example: apt install openjdk-17-jre")
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    name = f"spark-{datetime.now(UTC):%Y%m%d-%H%M%S}-{os.getpid()}.log"
    log_file = user_log_path("dpe-spark", ensure_exists=True) / name
    log.info("Starting Spark, which logs to %s", log_file)
    with _output_to(log_file):
        SparkContext._ensure_initialized(conf=SparkConf(False).setAll(list(_LAUNCH.items())))


@contextmanager
def _output_to(path: Path) -> Iterator[None]:
    """Child processes that start in this block write to the file for as long as they live."""
    sys.stdout.flush()
    saved = {stream: os.dup(stream) for stream in (1, 2)}
    with path.open("w") as file:
        try:
            for stream in saved:
                os.dup2(file.fileno(), stream)
            yield
        finally:
            for stream, copy in saved.items():
                os.dup2(copy, stream)
                os.close(copy)
