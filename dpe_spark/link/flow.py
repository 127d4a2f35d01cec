"""A calculation as stages that pass Arrow tables on, each grouped by one hashed column.

A stage may be given any share of the keys, so long as it gets all the rows of each. Here it gets
everything at once; `parcels.py` gives it a share in each Spark task.
"""

import gc
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow as pa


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


Sent = Mapping[Channel, pa.Table]


@dataclass(frozen=True)
class Stage:
    function: Callable[..., Sent]
    """Takes a table for each of `inputs`."""
    inputs: tuple[Channel, ...]
    outputs: tuple[Channel, ...]


@contextmanager
def collection_paused() -> Iterator[None]:
    """Linking makes millions of small objects and no cycles. Looking for some adds a third."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@collection_paused()
def run_here(sent: Iterable[Sent], stages: Sequence[Stage]) -> Callable[[Channel], pa.Table]:
    """Run the stages in this process. Gives a way to read any channel."""
    parts: defaultdict[Channel, list[pa.Table]] = defaultdict(list)

    def send(tables: Sent) -> None:
        for channel, rows in tables.items():
            parts[channel].append(channel.conform(rows))

    def receive(channel: Channel) -> pa.Table:
        return channel.gather(parts[channel])

    for tables in sent:
        send(tables)
    for stage in stages:
        send(stage.function(*map(receive, stage.inputs)))
    return receive
