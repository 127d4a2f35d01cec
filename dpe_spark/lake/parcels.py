"""Send rows between Spark's tasks as Arrow parcels, so the JVM never looks at one by itself."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

Batches = Iterator[pa.RecordBatch]

# Some rows of a channel, as an Arrow batch, on their way to one task.
PARCEL = pa.schema({"channel": pa.string(), "task": pa.int32(), "rows": pa.binary()})


@dataclass(frozen=True)
class Channel:
    """Rows on their way to a later stage."""

    name: str
    key: str
    """The uint64 column that decides which task gets a row."""
    schema: pa.Schema

    def conform(self, rows: pa.Table) -> pa.Table:
        return rows.select(self.schema.names).cast(self.schema)

    def gather(self, parts: Iterable[pa.Table]) -> pa.Table:
        return pa.concat_tables([self.schema.empty_table(), *parts]).combine_chunks()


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
