"""Read dates in their usual spellings, and never guess between day and month."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cached_property, lru_cache
from typing import Any

from dateutil import parser

from dpe_spark.ingest.records import UnreadableFile
from dpe_spark.settings.ingest import DateOrder

# Outside these, a date is a placeholder or a slip.
_YEARS = range(1600, 2200)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NUMBER = re.compile(r"-?(\d+)(?:\.\d+)?")
_TICKS_PER_SECOND = {9: 1, 10: 1, 11: 10**3, 12: 10**3, 13: 10**3, 16: 10**6, 19: 10**9}
# A day and an hour, with or without minutes, has as many digits as a Unix time.
_DAY_AND_HOUR = re.compile(r"(19|20)\d\d(0\d|1[0-2])([0-2]\d|3[01])([01]\d|2[0-3])([0-5]\d)?(\.0)?")
_ALL_NUMERIC = re.compile(r"(?<![\d:./+-])(\d\d?) ?([-/. ]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?![\d:])")
# dateutil reads GMT+1 as POSIX does, an hour west. JavaScript adds the zone's name in brackets.
_ZONE_WORDS = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\([A-Za-z ]{6,}\)$")
# Abbreviations that English-language news uses for one offset. IST, for one, has three.
_ZONE_HOURS = {
    "UT": 0, "WET": 0, "BST": 1, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9,
    "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "EDT": -4, "EST": -5, "CDT": -5, "CST": -6,
    "MDT": -6, "MST": -7, "PDT": -7, "PST": -8,
}  # fmt: skip
_LONGEST_DATE = 80


class Dates:
    """Reads one file's dates. `all_dates` is called only if one of them could be read two ways."""

    def __init__(
        self, zone: tzinfo, order: DateOrder | None, all_dates: Callable[[], Iterable[Any]]
    ) -> None:
        self._zone, self._order, self._all_dates = zone, order, all_dates

    def read(self, value: Any) -> datetime | None:
        """The instant, or None if the value is no date."""
        try:
            if isinstance(value, datetime):
                moment = value
            elif isinstance(value, date):
                moment = datetime(value.year, value.month, value.day)
            else:
                moment = self._parse(str(value).strip())
            if moment.year not in _YEARS:
                return None
            return (moment if moment.tzinfo else moment.replace(tzinfo=self._zone)).astimezone(UTC)
        except (ValueError, ArithmeticError):
            return None

    def _parse(self, text: str) -> datetime:
        if len(text) > _LONGEST_DATE:
            raise ValueError(text)
        if _DAY_AND_HOUR.fullmatch(text) and self._writes_hours:
            return datetime.fromisoformat(f"{text[:8]}T{text[8:].removesuffix('.0')}")
        if (number := _NUMBER.fullmatch(text)) and len(number[1]) in _TICKS_PER_SECOND:
            return _EPOCH + timedelta(seconds=float(text) / _TICKS_PER_SECOND[len(number[1])])
        if number and len(number[1]) not in (8, 14):
            raise ValueError(text)
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        if numeric := _ALL_NUMERIC.search(text):
            day = self._settle(numeric[0])
            text = f"{text[: numeric.start()]}{day.isoformat()}{text[numeric.end() :]}"
        return _parse_in_words(text)

    def _settle(self, text: str) -> date:
        readings = _readings(text)
        if self._order:
            readings = {order: day for order, day in readings.items() if order == self._order}
        if not readings:
            raise ValueError(text)
        days = set(readings.values())
        if len(days) > 1:
            days = {day for order, day in readings.items() if order in self._orders_that_fit}
        if len(days) != 1:
            choices = " or ".join(
                f"--set ingest.date_order={order} ({day.day} {day:%B %Y})"
                for order, day in readings.items()
            )
            raise UnreadableFile(
                f"its dates do not settle whether the day or the month comes first in {text}. "
                f"Say which with {choices}"
            )
        return days.pop()

    @cached_property
    def _writes_hours(self) -> bool:
        """One Unix time in a hundred looks like a day and an hour. Two columns may differ."""
        texts = (str(value).strip() for value in self._all_dates())
        numbers = [text for text in texts if _NUMBER.fullmatch(text)]
        return 3 * sum(bool(_DAY_AND_HOUR.fullmatch(text)) for text in numbers) >= len(numbers)

    @cached_property
    def _orders_that_fit(self) -> set[DateOrder]:
        orders: set[DateOrder] = {"dmy", "mdy", "ymd"}
        for value in self._all_dates():
            numeric = _ALL_NUMERIC.search(value[:_LONGEST_DATE]) if isinstance(value, str) else None
            if numeric and (readings := _readings(numeric[0])):
                orders &= readings.keys()
        return orders


@lru_cache(maxsize=1 << 14)
def _readings(text: str) -> dict[DateOrder, date]:
    """Each day that three numbers could mean."""
    numbers = re.findall(r"\d+", text)
    year = "%Y" if len(numbers[2]) == 4 else "%y"
    formats: dict[DateOrder, str] = {"dmy": f"%d %m {year}", "mdy": f"%m %d {year}"}
    if year == "%y" and "-" in text:
        formats["ymd"] = "%y %m %d"
    readings = {}
    for order, form in formats.items():
        with suppress(ValueError):
            readings[order] = datetime.strptime(" ".join(numbers), form).date()
    return readings


@lru_cache(maxsize=1 << 14)
def _parse_in_words(text: str) -> datetime:
    text = _ZONE_WORDS.sub("", text)
    # dateutil fills what is missing from the default. A year of 4 is refused later.
    moment = parser.parse(text, default=datetime(4, 1, 1), tzinfos=_zone)
    if (
        moment.month == 1
        and parser.parse(text, default=datetime(4, 3, 1), ignoretz=True).month != 1
    ):
        raise ValueError(text)
    return moment


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name is None:
        return None
    if name not in _ZONE_HOURS:
        raise ValueError(name)
    return timezone(timedelta(hours=_ZONE_HOURS[name]))
