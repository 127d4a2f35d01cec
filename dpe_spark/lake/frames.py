"""Hand Arrow functions to Spark, and place rows on its tasks."""

import math
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, TypeAlias, TypeVar

import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from dpe_spark.lake.workers import in_task

Rows: TypeAlias = pa.RecordBatch | pa.Table
Result = TypeVar("Result")
Item = TypeVar("Item")


def map_partitions(
    frame: DataFrame,
    function: Callable[[Iterator[pa.RecordBatch]], Iterable[Rows]],
    schema: pa.Schema,
) -> DataFrame:
    """Run a generator over each partition's batches. Its rows are cast to the schema."""

    def conformed(batches: Any) -> Iterator[pa.RecordBatch]:
        with in_task():
            for rows in function(batches):
                yield from pa.table(rows).select(schema.names).cast(schema).to_batches()

    return frame.mapInArrow(conformed, from_arrow_schema(schema))


def collect_partitions(
    frame: DataFrame, function: Callable[[Iterator[pa.RecordBatch]], Result]
) -> list[Result]:
    """The small result that a function gives for each partition."""
    schema = pa.schema({"result": pa.binary()})

    def pickled(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
        yield pa.table([[pickle.dumps(function(batches))]], schema=schema)

    return [pickle.loads(row.result) for row in map_partitions(frame, pickled, schema).collect()]


def one_task_each(spark: SparkSession, count: int) -> DataFrame:
    """A partition for each of so many pieces of work. In a task, `own` picks out its piece."""
    return spark.range(0, count, 1, max(count, 1))


def own(batches: Iterable[pa.RecordBatch], pieces: Sequence[Item]) -> list[Item]:
    return [pieces[number] for batch in batches for number in batch["id"].to_pylist()]


def task_count(spark: SparkSession, work: float, work_per_task: float) -> int:
    """Enough tasks to bound each one's work, in whole rounds of the cores at hand."""
    cores = spark.sparkContext.defaultParallelism
    return cores * max(1, math.ceil(work / work_per_task / cores))


def route(frame: DataFrame, tasks: int, task: Column) -> DataFrame:
    """Send each row to the partition numbered `task`.

    `repartition` hashes its key, which would leave a third of the tasks idle and double others.
    """
    keys = ",".join(map(str, _keys_that_hash_to_each(frame.sparkSession, tasks)))
    return frame.repartition(tasks, F.expr(f"array({keys})")[task.cast("int")])


@cache
def _keys_that_hash_to_each(spark: SparkSession, tasks: int) -> list[int]:
    trials = spark.range(0, 40 * tasks, numPartitions=1)
    found = trials.select(F.pmod(F.hash(F.col("id").cast("int")), F.lit(tasks)), "id").collect()
    return [key for _, key in sorted({row[0]: row[1] for row in found}.items())]
