"""Keep Spark's Python workers, which last from task to task, quick and small."""

import ctypes
import gc
import sys
from functools import cache
from zipimport import zipimporter

import pyarrow as pa

# glibc would hand each batch's arrays back to the system, and the next would fault them in again.
ENVIRONMENT = {"MALLOC_MMAP_THRESHOLD_": str(256 << 20), "MALLOC_TRIM_THRESHOLD_": str(512 << 20)}


def after_task() -> None:
    """A worker may now wait for long, so it gives back the memory that it has freed."""
    _settle_imports(len(sys.modules))
    pa.default_memory_pool().release_unused()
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
