"""Run a flow on Spark. Rows travel as Arrow parcels, so the JVM never looks at one by itself."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import chain

import numpy as np
import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from dpe_spark.lake.frames import map_partitions, route
from dpe_spark.link.flow import Channel, Sent, Stage

_PARCEL = pa.schema({"channel": pa.string(), "task": pa.int32(), "rows": pa.binary()})
Batches = Iterator[pa.RecordBatch]


class SparkFlow:
    """Holds each stage's parcels on the executors' disks until it is closed."""

    def __init__(self, tasks: int) -> None:
        self._tasks = tasks
        self._sent: list[tuple[Sequence[Channel], DataFrame]] = []

    def start(
        self,
        frame: DataFrame,
        function: Callable[[pa.RecordBatch], Iterable[Sent]],
        outputs: Sequence[Channel],
    ) -> None:
        """Feed the flow with what a function makes of each batch."""
        self._send(frame, lambda batches: chain.from_iterable(map(function, batches)), outputs)

    def run(self, stage: Stage) -> None:
        self._send(
            self._deliver(stage.inputs),
            lambda parcels: [stage.function(*_unwrap(parcels, stage.inputs))],
            stage.outputs,
        )

    def finish(
        self, function: Callable[..., pa.Table], inputs: Sequence[Channel], schema: pa.Schema
    ) -> DataFrame:
        """What a function makes of each task's share of the channels, as ordinary rows."""
        return map_partitions(
            self._deliver(inputs), lambda parcels: [function(*_unwrap(parcels, inputs))], schema
        )

    def close(self) -> None:
        for _, parcels in reversed(self._sent):
            parcels.unpersist()

    def _send(
        self,
        frame: DataFrame,
        work: Callable[[Batches], Iterable[Sent]],
        outputs: Sequence[Channel],
    ) -> None:
        tasks = self._tasks

        def wrapped(batches: Batches) -> Iterator[pa.Table]:
            for sent in work(batches):
                yield from (_wrap(channel, rows, tasks) for channel, rows in sent.items())

        parcels = map_partitions(frame, wrapped, _PARCEL).persist(StorageLevel.DISK_ONLY)
        self._sent.append((outputs, parcels))
        # Made now, or two later stages that start together would each make them.
        parcels.write.format("noop").mode("append").save()

    def _deliver(self, channels: Sequence[Channel]) -> DataFrame:
        sources = [parcels for outputs, parcels in self._sent if set(outputs) & set(channels)]
        wanted = F.col("channel").isin([channel.name for channel in channels])
        return route(reduce(DataFrame.union, sources).where(wanted), self._tasks, F.col("task"))


def _wrap(channel: Channel, rows: pa.Table, tasks: int) -> pa.Table:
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
    return pa.Table.from_pylist(parcels, _PARCEL)


def _unwrap(parcels: Batches, channels: Sequence[Channel]) -> list[pa.Table]:
    schemas = {channel.name: channel.schema for channel in channels}
    parts: dict[str, list[pa.Table]] = {name: [] for name in schemas}
    for batch in parcels:
        for name, rows in zip(batch["channel"].to_pylist(), batch["rows"], strict=True):
            # A copy, because Arrow needs its buffers aligned.
            parts[name].append(pa.table(pa.ipc.read_record_batch(rows.as_py(), schemas[name])))
    return [channel.gather(parts[channel.name]) for channel in channels]
