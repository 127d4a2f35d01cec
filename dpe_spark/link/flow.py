"""A calculation as stages that pass Arrow tables on, each grouped by one hashed column.

A stage may be given any share of the keys, so long as it gets all the rows of each. Here it gets
everything at once; `spark_flow.py` gives it a share in each Spark task.
"""

import gc
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow as pa

from dpe_spark.lake.parcels import Channel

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
