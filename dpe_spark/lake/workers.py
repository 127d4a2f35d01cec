"""Spare Spark's Python workers, which last from task to task, three costs that recur."""

import gc
import sys
from functools import cache
from zipimport import zipimporter

# glibc would hand each batch's arrays back to the system, and the next would fault them in again.
ENVIRONMENT = {"MALLOC_MMAP_THRESHOLD_": str(256 << 20), "MALLOC_TRIM_THRESHOLD_": str(512 << 20)}


def settle_imports() -> None:
    """Call it after a task's work. It acts only if more has been imported since the last time."""
    _settle(len(sys.modules))


@cache
def _settle(_modules: int) -> None:
    # PySpark collects garbage after each task, and would walk all of Numba's objects every time.
    gc.collect()
    gc.freeze()
    # It also has every package of its own archive list that archive again. They come back on use.
    for path, finder in list(sys.path_importer_cache.items()):
        if isinstance(finder, zipimporter):
            del sys.path_importer_cache[path]
