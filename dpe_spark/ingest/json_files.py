"""Stream the records of JSON Lines, JSON arrays and API envelopes.

Python's own decoder reads both, as it takes the `NaN` that pandas writes and lets a broken
character spoil one record only.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, TextIO

from dpe_spark.ingest import limits
from dpe_spark.ingest.columns import Columns
from dpe_spark.ingest.records import Record, UnreadableFile
from dpe_spark.ingest.streams import lines

_DECODER = json.JSONDecoder(strict=False)
_NOT_SPACE = re.compile(r"\S")
_CHUNK = 1 << 20
# An object with one of these, and no text of its own, is an envelope around records.
_WRAPPERS = frozenset(
    ("response", "results", "content", "articles", "data", "docs", "items", "records")
)


def read_json_lines(text: TextIO, columns: Columns) -> Iterator[Record]:
    position = 0
    for number, line in enumerate(lines(text), 1):
        if line.isspace():
            continue
        try:
            values, fault = list(_unwrapped(_DECODER.decode(line), columns)), None
        except RecursionError:
            values, fault = [line], f"nested deeper than the limit of {limits.NESTING} levels"
        except ValueError:
            if line.lstrip().startswith("{") and not line.endswith(("\n", "\r", "}")):
                raise UnreadableFile(f"it is cut off in line {number:,}") from None
            values, fault = [line.rstrip("\r\n")], "not valid JSON"
        for value in values:
            # Records that share a line are numbered on from it.
            position = max(number, position + 1)
            yield Record(position, value, fault)


def read_json_document(text: TextIO, columns: Columns) -> Iterator[Record]:
    document = _Document(text, columns)
    position = 0
    try:
        while document.next_character():
            for value in document.records():
                position += 1
                yield Record(position, value)
    except RecursionError:
        raise UnreadableFile(
            f"it is nested deeper than the limit of {limits.NESTING} levels"
        ) from None
    except ValueError as error:
        problem = getattr(error, "msg", str(error)).removesuffix(" at").removesuffix(" starting")
        raise UnreadableFile(
            f"it is cut off or not valid JSON after {position:,} records ({problem})"
        ) from None


def _unwrapped(value: Any, columns: Columns) -> Iterator[Any]:
    if isinstance(value, list) and all(isinstance(item, dict | list) for item in value):
        inner = value
    elif isinstance(value, dict) and not _WRAPPERS.isdisjoint(value):
        inner = [v for key, v in value.items() if key in _WRAPPERS and isinstance(v, dict | list)]
        if not inner or columns.is_article(value):
            yield value
            return
    else:
        yield value
        return
    for item in inner:
        yield from _unwrapped(item, columns)


class _Document:
    """Steps through a document's outer brackets, so that only one record is in memory."""

    def __init__(self, text: TextIO, columns: Columns) -> None:
        self._text, self._columns = text, columns
        self._buffer, self._at = "", 0

    def records(self) -> Iterator[Any]:
        if self._take("["):
            yield from self._until("]", lambda: _unwrapped(self._value(), self._columns))
        elif self._take("{"):
            yield from self._object()
        else:
            raise ValueError("Expecting [ or {")

    def next_character(self) -> str:
        """The next one that is not white space. Empty at the end."""
        while not (found := _NOT_SPACE.search(self._buffer, self._at)):
            self._at = len(self._buffer)
            if not self._read_more():
                return ""
        self._at = found.start()
        return found[0]

    def _object(self) -> Iterator[Any]:
        members: dict[str, Any] = {}
        is_envelope = False

        def member() -> Iterator[Any]:
            nonlocal is_envelope
            key = self._value()
            if not (isinstance(key, str) and self._take(":")):
                raise ValueError("Expecting a name and a colon")
            opens = self.next_character()
            wraps = (key in _WRAPPERS and opens == "[") or (key == "response" and opens == "{")
            if wraps and not self._columns.is_article(members):
                is_envelope = True
                yield from self.records()
            else:
                members[key] = self._value()

        yield from self._until("}", member)
        if not is_envelope or self._columns.is_article(members):
            yield from _unwrapped(members, self._columns)

    def _until(self, closing: str, item: Callable[[], Iterator[Any]]) -> Iterator[Any]:
        while not self._take(closing):
            yield from item()
            if not self._take(",") and self.next_character() != closing:
                raise ValueError(f"Expecting , or {closing}")

    def _take(self, character: str) -> bool:
        found = self.next_character() == character
        self._at += found
        return found

    def _value(self) -> Any:
        self.next_character()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                if self._read_more():
                    continue
                if self._pending() <= limits.RECORD_CHARACTERS:
                    raise
                raise ValueError(
                    f"{error.msg} within the limit of {limits.RECORD_CHARACTERS:,} characters"
                ) from None
            # A number near the end of the buffer may go on in the next chunk.
            if end + 3 < len(self._buffer) or not self._read_more():
                self._at = end
                return value

    def _pending(self) -> int:
        return len(self._buffer) - self._at

    def _read_more(self) -> bool:
        room = limits.RECORD_CHARACTERS + 1 - self._pending()
        more = self._text.read(min(max(_CHUNK, self._pending()), room))
        if more:
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)
