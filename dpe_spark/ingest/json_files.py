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
_OPENS_OBJECTS = re.compile(r"\[\s*\{")
_CHUNK = 1 << 20
_LOOKAHEAD = 1000
# The names under which envelopes hold their records. An article may use the second lot itself.
_SURE_WRAPPERS = frozenset(("response", "results", "articles"))
_WRAPPERS = _SURE_WRAPPERS | {"content", "data", "docs", "items", "records"}


def read_json_lines(text: TextIO, columns: Columns) -> Iterator[Record]:
    position = 0
    for number, line in enumerate(lines(text), 1):
        if line.isspace():
            continue
        try:
            values, fault = list(_unwrapped(_DECODER.decode(line), columns)), None
        except RecursionError:
            values, fault = [line], limits.TOO_DEEP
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
        raise UnreadableFile(f"it is {limits.TOO_DEEP}") from None
    except ValueError as error:
        problem = getattr(error, "msg", str(error)).removesuffix(" at").removesuffix(" starting")
        raise UnreadableFile(
            f"it is cut off or not valid JSON after {position:,} records ({problem})"
        ) from None


def _unwrapped(value: Any, columns: Columns) -> Iterator[Any]:
    if (inner := _contents(value, columns)) is None:
        yield value
    else:
        for item in inner:
            yield from _unwrapped(item, columns)


def _contents(value: Any, columns: Columns) -> list[Any] | None:
    """What an array, an envelope or a table holds. None for anything else."""
    if isinstance(value, list):
        return value if all(isinstance(item, dict | list) for item in value) else None
    if not isinstance(value, dict):
        return None
    if all(isinstance(column, dict) for column in value.values()) and columns.is_whole(value):
        # pandas saves a table as {column: {row: cell}} unless it is told otherwise.
        rows = dict.fromkeys(row for column in value.values() for row in column)
        return [{name: column.get(row) for name, column in value.items()} for row in rows]
    keys = [key for key in value if key in _WRAPPERS and isinstance(value[key], dict | list)]
    return [value[key] for key in keys if _is_wrapper(key, value, columns)] or None


def _is_wrapper(key: str, members: dict[str, Any], columns: Columns) -> bool:
    """An envelope may have a description and a date of its own, and then looks like an article."""
    return not columns.is_whole(members) or (key in _SURE_WRAPPERS and "id" not in members)


def _too_long() -> ValueError:
    return ValueError(
        f"a value is broken, or over the limit of {limits.RECORD_CHARACTERS:,} characters"
    )


class _Document:
    """Steps through a document's outer brackets, so that only one record is in memory."""

    def __init__(self, text: TextIO, columns: Columns) -> None:
        self._text, self._columns = text, columns
        self._buffer, self._at, self._dropped = "", 0, 0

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
        is_envelope, began = False, self._offset()

        def member() -> Iterator[Any]:
            nonlocal is_envelope, began
            key = self._value()
            if not (isinstance(key, str) and self._take(":")):
                raise ValueError("Expecting a name and a colon")
            if self._opens_records(key, members):
                yield from self.records()
                is_envelope, began = True, self._offset()
            else:
                members[key] = self._value()
            if self._offset() - began > limits.RECORD_CHARACTERS:
                raise _too_long()

        yield from self._until("}", member)
        # An article may turn out to have a list of its own under a wrapper's name.
        if not is_envelope or ("id" in members and self._columns.is_whole(members)):
            yield from _unwrapped(members, self._columns)

    def _opens_records(self, key: str, members: dict[str, Any]) -> bool:
        """Whether this member is an envelope's records, which are streamed."""
        if key not in _WRAPPERS or not _is_wrapper(key, members, self._columns):
            return False
        opening = self.next_character()
        if len(self._buffer) - self._at < _LOOKAHEAD:
            self._read_more()
        is_response = (key, opening) == ("response", "{")
        return is_response or bool(_OPENS_OBJECTS.match(self._buffer, self._at))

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
            except json.JSONDecodeError:
                if self._read_more():
                    continue
                raise
            # A number near the end of the buffer may go on in the next chunk.
            if end + _LOOKAHEAD < len(self._buffer) or not self._read_more():
                self._at = end
                return value

    def _offset(self) -> int:
        return self._dropped + self._at

    def _read_more(self) -> bool:
        pending = len(self._buffer) - self._at
        if pending > limits.RECORD_CHARACTERS:
            raise _too_long()
        more = self._text.read(min(max(_CHUNK, pending), limits.RECORD_CHARACTERS + 1 - pending))
        if more:
            self._buffer, self._dropped = self._buffer[self._at :] + more, self._offset()
            self._at = 0
        return bool(more)
