"""Hand Arrow functions to Spark, and place rows on its tasks."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, TypeAlias

import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

Rows: TypeAlias = pa.RecordBatch | pa.Table


def map_partitions(
    frame: DataFrame,
    function: Callable[[Iterator[pa.RecordBatch]], Iterable[Rows]],
    schema: pa.Schema,
) -> DataFrame:
    """Run a generator over each partition's batches. Its rows are cast to the schema."""

    def conformed(batches: Any) -> Iterator[pa.RecordBatch]:
        for rows in function(batches):
            yield from pa.table(rows).select(schema.names).cast(schema).to_batches()

    return frame.mapInArrow(conformed, from_arrow_schema(schema))


def map_batches(
    frame: DataFrame, function: Callable[[pa.RecordBatch], Rows], schema: pa.Schema
) -> DataFrame:
    """Run a function on each batch by itself."""
    return map_partitions(frame, lambda batches: map(function, batches), schema)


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
