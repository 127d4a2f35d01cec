"""Open a lake for a command that answers one question and ends."""

from __future__ import annotations

import atexit
import gc
import sys
from importlib import import_module
from typing import TYPE_CHECKING

import dpe_spark

if TYPE_CHECKING:
    from dpe_spark.ask.lake import Lake


class _NoPandas:
    @staticmethod
    def find_spec(name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def open_lake(path: str, model: str) -> Lake:
    """Arrow imports pandas if it can, which takes as long as most answers. It tries only once."""
    # Imports make most of a query's objects, and those last, so looking for garbage is wasted,
    # above all in the several passes that Python makes at exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    sys.meta_path.insert(0, _NoPandas)
    try:
        import_module("pyarrow").scalar(0)
    finally:
        sys.meta_path.remove(_NoPandas)
    return dpe_spark.open_lake(path, model)
