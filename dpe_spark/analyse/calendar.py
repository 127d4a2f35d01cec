"""What the archive's dates allow: how to tell stories apart, and whether the end is unfinished."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
import pyarrow as pa
import xxhash
from numpy.typing import NDArray

StoryUnit = Literal["week", "day", "article"]

# Fewer stories than this in a period leave a test with next to no power.
_ENOUGH_STORIES = 10
_ARTICLE_GROUPS = 52


def story_unit(days: Mapping[int, Sequence[int]]) -> StoryUnit:
    """The longest unit that divides a typical period finely enough, given each period's days."""
    if np.median([len(set(weeks(np.array(d)))) for d in days.values()]) >= _ENOUGH_STORIES:
        return "week"
    return "day" if np.median([len(d) for d in days.values()]) >= _ENOUGH_STORIES else "article"


def stories(articles: pa.RecordBatch, unit: StoryUnit) -> NDArray[np.int32]:
    """A number for each article. Those that share one are not taken as independent."""
    if unit == "article":
        hashes = map(xxhash.xxh32_intdigest, articles["article_id"].cast(pa.binary()).to_pylist())
        return np.array([value % _ARTICLE_GROUPS for value in hashes], np.int32)
    days = articles["published"].to_numpy().astype("datetime64[D]").astype(np.int32)
    return weeks(days) if unit == "week" else days


def weeks(days: NDArray[np.int32]) -> NDArray[np.int32]:
    """Weeks begin on Monday, and day 0 was a Thursday."""
    return (days + 3) // 7


def is_unfinished(days: Sequence[int], end_month: int) -> bool:
    """Whether the silence between the last day and the end is longer than any before it."""
    end = np.datetime64(end_month - 1970 * 12, "M").astype("datetime64[D]").astype(int)
    *gaps, last_gap = np.diff([*sorted(days), end])
    # A day's grace, since days are in UTC and periods in the lake's time zone.
    return bool(last_gap > max(gaps, default=1) + 1)
