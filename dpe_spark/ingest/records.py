"""What the reader of each format yields, and the two ways in which reading goes wrong."""

from typing import Any, NamedTuple

# By itself, because the setting holds for every file that a run names.
ENCODING_ADVICE = (
    "save the file as UTF-8, or ingest it by itself with --set ingest.encoding=cp1252 or the like"
)


class UnreadableFile(Exception):
    """Nothing in the file counts. The message follows the file's name."""


class BadRecord(Exception):
    """One record is set aside. The message is the reason, and the same for all of its kind."""


class Record(NamedTuple):
    position: int
    """Counted from 1: its line, or its number in a format that has no lines."""
    value: Any
    """A dictionary of columns if all is well. Otherwise whatever was found."""
    fault: str | None = None
