"""Run a flow on Spark. Rows travel as Arrow parcels, so the JVM never looks at one by itself."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from dpe_spark.lake.frames import map_partitions, route
from dpe_spark.link.flow import Channel, Stage, collection_paused
from dpe_spark.link.tables import PARCEL

Batches = Iterator[pa.RecordBatch]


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


def wrap(channel: Channel, rows: pa.Table, tasks: int) -> pa.Table:
    rows = channel.conform(rows)
    task = (rows[channel.key].to_numpy() % np.uint64(tasks)).astype(np.uint16)
    order = np.argsort(task, kind="stable")
    bounds = np.searchsorted(task[order], np.arange(tasks + 1))
    rows = rows.take(order)
    parcels = [
        {"channel": channel.name, "task": number, "rows": batch.serialize().to_pybytes()}
        for number in range(tasks)
        for batch in rows[bounds[number] : bounds[number + 1]].to_batches(1 << 16)
    ]
    return pa.Table.from_pylist(parcels, PARCEL)


def unwrap(parcels: Batches, channels: Sequence[Channel]) -> list[pa.Table]:
    schemas = {channel.name: channel.schema for channel in channels}
    parts: dict[str, list[pa.Table]] = {name: [] for name in schemas}
    for batch in parcels:
        for name, rows in zip(batch["channel"].to_pylist(), batch["rows"], strict=True):
            # A copy, because Arrow needs its buffers aligned.
            parts[name].append(pa.table(pa.ipc.read_record_batch(rows.as_py(), schemas[name])))
    return [channel.gather(parts[channel.name]) for channel in channels]
