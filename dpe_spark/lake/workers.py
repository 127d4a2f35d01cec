"""Keep Spark's Python workers, which last from task to task, quick and small."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Timer
from zipimport import zipimporter

import pyarrow as pa

# glibc would hand each batch's arrays back to the system, and the next would fault them in again.
ENVIRONMENT = {"MALLOC_MMAP_THRESHOLD_": str(256 << 20), "MALLOC_TRIM_THRESHOLD_": str(512 << 20)}
_IDLE_SECONDS = 0.5
_timers: list[Timer] = []


@contextmanager
def in_task() -> Iterator[None]:
    """Freed memory is kept for a task that follows at once, and otherwise given back."""
    while _timers:
        _timers.pop().cancel()
    yield
    _settle_imports(len(sys.modules))
    # Arrow's pool gives back only what the calling thread has freed, so this cannot wait.
    pa.default_memory_pool().release_unused()
    _timers.append(Timer(_IDLE_SECONDS, _release_memory))
    _timers[-1].start()


def _release_memory() -> None:
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


@cache
def _settle_imports(_modules: int) -> None:
    """Runs again only when more has been imported."""
    # PySpark collects garbage after each task, and would walk all of Numba's objects every time.
    gc.collect()
    gc.freeze()
    # It also has every package of its own archive list that archive again. They come back on use.
    for path, finder in list(sys.path_importer_cache.items()):
        if isinstance(finder, zipimporter):
            del sys.path_importer_cache[path]
