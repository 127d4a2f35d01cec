"""A month in the making: a hidden file with one line for each page fetched so far."""

import gzip
import os
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from dpe_spark.download.guardian_api import Item


class Cursor(BaseModel, frozen=True):
    """Which page to ask for next. A sweep is one pass over the month, oldest first."""

    page_size: int
    since: str
    """Where the query's range starts. It moves up when the API will page no deeper."""
    newest: str
    """The date of the last item seen."""
    page: int = 1
    sweep: int = 1
    total: int = 0
    """The most that the API has said the month holds, in this sweep."""
    is_at_end: bool = False


class _Line(BaseModel):
    cursor: Cursor
    items: list[Item]


class PartialMonth:
    """Items and the cursor after them share a line, so that a crash cannot part them."""

    def __init__(self, target: Path, start: Cursor) -> None:
        self._target = target
        self._path = target.with_name(f".{target.name}.part")
        self.cursor = start
        self.ids: set[str] = set()
        for line in self._lines():
            self._note(line)

    def add(self, items: list[Item], cursor: Cursor) -> None:
        new = {item.id: item for item in items if item.id not in self.ids}
        line = _Line(cursor=cursor, items=list(new.values()))
        with self._path.open("ab") as file:
            file.write(line.model_dump_json().encode() + b"\n")
        self._note(line)

    def publish(self) -> None:
        """Write the month's file under its own name, all at once."""
        draft = self._path.with_suffix(".tmp")
        with draft.open("wb") as file:
            with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) as packed:
                for line in self._lines():
                    packed.writelines(i.model_dump_json().encode() + b"\n" for i in line.items)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._target)
        self._path.unlink()

    def _note(self, line: _Line) -> None:
        self.cursor = line.cursor
        self.ids.update(item.id for item in line.items)

    def _lines(self) -> Iterator[_Line]:
        """Drops the file's end from the first line that a crash left unfinished."""
        self._path.touch()
        with self._path.open("r+b") as file:
            sound_bytes = 0
            for text in file:
                try:
                    line = _Line.model_validate_json(text if text.endswith(b"\n") else b"")
                except ValueError:
                    file.truncate(sound_bytes)
                    return
                sound_bytes += len(text)
                yield line
