"""Diachronic embeddings for people in the news."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dpe_spark.errors import DpeError

if TYPE_CHECKING:
    from dpe_spark.ask.lake import Lake, open_lake
    from dpe_spark.link.people_in_texts import find_people

__all__ = ["DpeError", "Lake", "find_people", "open_lake"]
__version__ = "0.3.0"

# Imported on first use, so that the command line and Spark's workers start quickly.
_HOMES = {"Lake": "ask.lake", "open_lake": "ask.lake", "find_people": "link.people_in_texts"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
