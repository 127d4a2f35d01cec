"""Run a flow on Spark."""

from collections.abc import Iterator, Sequence
from functools import reduce

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from dpe_spark.lake.frames import map_partitions, route
from dpe_spark.lake.parcels import PARCEL, Batches, Channel, unwrap, wrap
from dpe_spark.link.flow import Stage, collection_paused


class SparkFlow:
    """Holds each stage's parcels on the executors' disks until it is closed."""

    def __init__(self, tasks: int, channels: Sequence[Channel], parcels: DataFrame) -> None:
        self._tasks, self._sent = tasks, [(channels, parcels)]

    def run(self, stage: Stage) -> None:
        tasks = self._tasks

        def work(parcels: Batches) -> Iterator[pa.Table]:
            with collection_paused():
                sent = stage.function(*unwrap(parcels, stage.inputs))
            return (wrap(channel, rows, tasks) for channel, rows in sent.items())

        parcels = map_partitions(self.deliver(stage.inputs), work, PARCEL)
        self._sent.append((stage.outputs, parcels.persist(StorageLevel.DISK_ONLY)))
        # Made now, or two later stages that start together would each make them.
        parcels.write.format("noop").mode("append").save()

    def deliver(self, channels: Sequence[Channel]) -> DataFrame:
        """The parcels sent on some channels so far, each in its own task's partition."""
        sources = [parcels for outputs, parcels in self._sent if set(outputs) & set(channels)]
        wanted = F.col("channel").isin([channel.name for channel in channels])
        return route(reduce(DataFrame.union, sources).where(wanted), self._tasks, F.col("task"))

    def close(self) -> None:
        for _, parcels in reversed(self._sent):
            parcels.unpersist()
