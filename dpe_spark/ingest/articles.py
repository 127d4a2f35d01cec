"""Make an article of a record, or say why it is none."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import Any

import xxhash

from dpe_spark.ingest import limits
from dpe_spark.ingest.columns import Columns, Mapping, flatten, is_for_plain_text
from dpe_spark.ingest.dates import Dates
from dpe_spark.ingest.markup import as_text
from dpe_spark.ingest.records import ENCODING_ADVICE, BadRecord, Record
from dpe_spark.lake.journal import digest
from dpe_spark.settings import Settings

NO_TEXT = "no text"
NO_COLUMN = {"text": "no text column", "date": "no date column"}
_BAD_DATE = {
    "date": "unreadable date (write it as 2019-06-25)",
    "modified": "unreadable modified date (write it as 2019-06-25T10:30Z)",
}
_BAD_BYTES = f"invalid characters (if many records have them, {ENCODING_ADVICE})"
# What R, pandas and databases write in an empty cell.
_MISSING = frozenset(("", "NA", "N/A", "#N/A", "NaN", "nan", "NaT", "None", "null", "NULL", "\\N"))
_LABEL_CHARACTERS = 10_000


class SkippedType(BadRecord):
    """A sound record that the settings leave out. It is no sign of a broken file."""


class ArticleMaker:
    """Serves one file. `records` reads that again, should its dates need settling."""

    def __init__(
        self, columns: Columns, settings: Settings, records: Callable[[], Iterator[Record]]
    ) -> None:
        self._columns, self._records = columns, records
        self._skipped = {kind.casefold() for kind in settings.ingest.skip_types}
        self._dates = Dates(settings.timezone, settings.ingest.date_order, self._all_dates)
        self._is_for_plain_text = lru_cache(is_for_plain_text)

    def make(self, record: Record) -> tuple[dict[str, Any], Mapping]:
        values, mapping = self._values(record)
        if isinstance(kind := values.get("type"), str) and kind.strip().casefold() in self._skipped:
            raise SkippedType(f"type is {kind.strip().casefold()} (see ingest.skip_types)")
        for role, reason in NO_COLUMN.items():
            if role not in values:
                raise BadRecord(reason)
        try:
            text = self._text(values["text"], dict(mapping)["text"])
            article = {
                "id": _id(values),
                "published": self._date(values, "date"),
                "modified": self._date(values, "modified"),
                "section": _label(values, "section"),
                "title": _label(values, "title"),
                "text": text,
                "text_hash": xxhash.xxh3_128_hexdigest(text.encode()),
                "characters": len(text),
            }
        except UnicodeError:
            raise BadRecord(_BAD_BYTES) from None
        if article["published"] is None:
            raise BadRecord("no date")
        if article["id"] is None:
            moment = str(article["published"])
            article["id"] = digest(moment, article["title"], article["text_hash"])
        return article, mapping

    def id_of(self, record: Record) -> str | None:
        """A reject's own id, so that withdrawing the article covers it too."""
        with suppress(BadRecord, UnicodeError):
            return _id(self._values(record)[0])
        return None

    def columns_complaint(self, record: Record) -> str:
        return self._columns.complaint(list(flatten(record.value)))

    def bad_date(self, record: Record, reason: str) -> str | None:
        """The start of the date that was at fault, if one was."""
        roles = [role for role, bad_date in _BAD_DATE.items() if bad_date == reason]
        return str(self._values(record)[0][roles[0]])[:40] if roles else None

    def _values(self, record: Record) -> tuple[dict[str, Any], Mapping]:
        if record.fault or not isinstance(record.value, dict):
            raise BadRecord(record.fault or "not a JSON object")
        flat = flatten(record.value)
        mapping = self._columns.mapping(tuple(flat))
        return {role: flat[column] for role, column in mapping}, mapping

    def _text(self, body: Any, column: str) -> str:
        if isinstance(body, bytes):
            body = body.decode()
        elif isinstance(body, list) and all(isinstance(part, str) for part in body):
            body = "\n\n".join(body)
        elif not isinstance(body, str):
            raise BadRecord(NO_TEXT if _is_missing(body) else "the text is not a string")
        if len(body) > limits.ARTICLE_CHARACTERS:
            raise BadRecord(f"over the limit of {limits.ARTICLE_CHARACTERS:,} characters")
        text = as_text(body, plain_column=self._is_for_plain_text(column))
        if not text or text.isspace():
            raise BadRecord(NO_TEXT)
        return text

    def _date(self, values: dict[str, Any], role: str) -> datetime | None:
        if _is_missing(value := values.get(role)):
            return None
        if (moment := self._dates.read(value)) is None:
            raise BadRecord(_BAD_DATE[role])
        return moment

    def _all_dates(self) -> Iterator[Any]:
        for record in self._records():
            with suppress(BadRecord):
                yield from map(self._values(record)[0].get, _BAD_DATE)


def _is_missing(value: Any) -> bool:
    if isinstance(value, str):
        return value.strip() in _MISSING
    return value is None or (isinstance(value, float) and math.isnan(value))


def _id(values: dict[str, Any]) -> str | None:
    return None if _is_missing(values.get("id")) else _label(values, "id")


def _label(values: dict[str, Any], role: str) -> str | None:
    value = values.get(role)
    if isinstance(value, list):
        value = value[0] if value else None
    if not isinstance(value, str):
        if _is_missing(value):
            return None
        # pandas turns whole numbers into floats when a column has gaps.
        value = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    if len(value) > _LABEL_CHARACTERS:
        raise BadRecord(f"the {role} is over the limit of {_LABEL_CHARACTERS:,} characters")
    value.encode()  # Raises on bytes that did not decode.
    return value.strip() or None
