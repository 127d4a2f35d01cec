"""Download the Guardian's archive, one file for each month."""

import calendar
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from filelock import FileLock, Timeout

from dpe_spark.download.guardian_api import GuardianApi, RefusedQuery
from dpe_spark.download.partial import Cursor, PartialMonth
from dpe_spark.errors import DpeError, InputError

log = logging.getLogger(__name__)

_FIELDS = "bodyText,headline,standfirst,byline,firstPublicationDate,lastModified,lang,wordcount"
_SWEEPS = 2


@dataclass(frozen=True)
class _Month:
    """The days of one month that were asked for."""

    first: date
    last: date

    @property
    def name(self) -> str:
        is_whole = self.first.day == 1 and self.last == _month_end(self.first)
        return f"{self.first:%Y-%m}" if is_whole else f"{self.first}_{self.last}"

    @property
    def start(self) -> str:
        return f"{self.first}T00:00:00Z"


def download(api: GuardianApi, first: date, last: date, folder: Path, page_size: int) -> None:
    """Fetch the months that the folder lacks, going on from where an earlier call stopped."""
    if first > last:
        raise InputError(f"--from {first} is after --to {last}.")
    yesterday = datetime.now(UTC).date() - timedelta(days=1)
    if first > yesterday:
        raise InputError(f"{first} has not ended yet, so it cannot be fetched whole.")
    if last > yesterday:
        log.info(f"Stopping at {yesterday}, the last day that has ended.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".download.lock", blocking=False):
            months = _months(first, min(last, yesterday))
            shortfalls = [_fetch_month(api, month, folder, page_size) for month in months]
    except Timeout:
        raise DpeError(f"Another download is writing to {folder}.") from None
    except OSError as error:
        raise DpeError(f"Cannot write to {folder}: {error}") from None
    if any(shortfalls):
        raise DpeError("\n".join(filter(None, shortfalls)))


def _fetch_month(api: GuardianApi, month: _Month, folder: Path, page_size: int) -> str | None:
    """Gives a message if the month falls short of the API's total."""
    target = folder / f"{month.name}.jsonl.gz"
    if target.exists():
        log.info(f"{month.name}: already here")
        return None
    start = Cursor(page_size=page_size, since=month.start, newest=month.start)
    partial = PartialMonth(target, start)
    if not partial.ids:
        partial.cursor = start
    while True:
        while not partial.cursor.is_at_end:
            _fetch_page(api, month, partial)
        count, ended = len(partial.ids), partial.cursor
        if count >= ended.total:
            partial.publish()
            log.info(f"{month.name}: saved {count:,} items. The API's total is {ended.total:,}.")
            return None
        # Items slip between pages when the archive changes, or when they share a time. Pages of
        # another size have their edges elsewhere.
        size = max(1, page_size * 3 // 4) if ended.sweep % 2 else page_size
        partial.add([], start.model_copy(update={"sweep": ended.sweep + 1, "page_size": size}))
        if ended.sweep % _SWEEPS == 0:
            return (
                f"{month.name}: the API counts {ended.total:,} items but gave {count:,}, so the "
                "month has no file yet. Run the same command to look for the rest."
            )


def _fetch_page(api: GuardianApi, month: _Month, partial: PartialMonth) -> None:
    cursor = partial.cursor
    query = {
        "from-date": cursor.since,
        "to-date": f"{month.last}T23:59:59Z",
        "order-by": "oldest",
        "show-fields": _FIELDS,
        "page-size": cursor.page_size,
        "page": cursor.page,
    }
    try:
        page = api.search(query)
    except RefusedQuery:
        if cursor.page == 1:
            raise
        # Too deep, or past the end of a month that has shrunk: go on from the last date seen.
        narrowed = {"since": cursor.newest, "page": 1, "is_at_end": cursor.newest == cursor.since}
        partial.add([], cursor.model_copy(update=narrowed))
        return
    dates = [getattr(item, "webPublicationDate", None) for item in page.results]
    moved = {
        "page": cursor.page + 1,
        "newest": next(filter(None, reversed(dates)), cursor.newest),
        "total": max(cursor.total, page.total),
        "is_at_end": cursor.page >= page.pages or not page.results,
    }
    partial.add(page.results, cursor.model_copy(update=moved))
    log.info(f"{month.name}: {len(partial.ids):,} of {partial.cursor.total:,}")


def _months(first: date, last: date) -> Iterator[_Month]:
    while first <= last:
        yield _Month(first, min(last, _month_end(first)))
        first = _month_end(first) + timedelta(days=1)


def _month_end(day: date) -> date:
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])
