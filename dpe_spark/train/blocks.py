"""Work through a matrix's rows in blocks, on every core."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import numba
from threadpoolctl import threadpool_limits

Result = TypeVar("Result")

# A block's operands stay in the core's own cache between one operation and the next.
_BLOCK_ROWS = 512


@dataclass(frozen=True)
class Blocks:
    """Blocks are cut, and their results given, alike for any number of threads."""

    pool: ThreadPoolExecutor

    def map(self, work: Callable[[slice], Result], rows: int) -> Iterator[Result]:
        firsts = range(0, rows, _BLOCK_ROWS)
        return self.pool.map(work, (slice(n, min(n + _BLOCK_ROWS, rows)) for n in firsts))

    def run(self, work: Callable[[slice], None], rows: int) -> None:
        list(self.map(work, rows))


@contextmanager
def on_all_cores(threads: int | None = None) -> Iterator[Blocks]:
    """BLAS gets one thread meanwhile: its own would spin while ours do the sparse work."""
    threads = threads or numba.config.NUMBA_NUM_THREADS
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
        yield Blocks(pool)
