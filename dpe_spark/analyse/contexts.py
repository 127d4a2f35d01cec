"""Cut the terms around each mention out of the streams, and gather them by person."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numba
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpe_spark.analyse.calendar import StoryUnit, stories
from dpe_spark.analyse.pronouns import HE, PERSON, PRONOUN_REACH, SHE, WORD
from dpe_spark.analyse.tables import REACH, STEPS_AWAY
from dpe_spark.count.tables import UNKNOWN
from dpe_spark.grouping import owners, run_starts, runs
from dpe_spark.lake.packing import pack, unpack

ORDER = ("term_id", "period", "story", "article_id")


def context_rows(
    articles: pa.RecordBatch, kinds: NDArray[np.int8], unit: StoryUnit
) -> pa.RecordBatch:
    """Rows of `contexts`, from rows of `streams`. `kinds` is what `term_kinds` gives."""
    terms, offsets = unpack(articles["terms"], np.int32)
    # People come first, and UNKNOWN is huge when it is read without its sign.
    places = np.flatnonzero(terms.view(np.uint32) < int(np.count_nonzero(kinds == PERSON)))
    places = places[np.argsort(terms[places], kind="stable")]
    person, article = terms[places], owners(offsets, places)
    windows, votes = _surroundings(terms, places, offsets[article], offsets[article + 1], kinds)

    firsts = run_starts(person, article)
    rows = articles.drop_columns("terms").append_column("story", stories(articles, unit))
    return (
        rows.take(article[firsts])
        .append_column("term_id", person[firsts])
        .append_column("pronoun", np.sign(np.add.reduceat(votes, firsts)).astype(np.int8))
        .append_column("windows", pack(windows, np.append(firsts, len(places)) * 2 * REACH))
    )


@numba.njit(cache=True)
def _surroundings(
    terms: NDArray[np.int32],
    places: NDArray[np.intp],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    kinds: NDArray[np.int8],
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Each mention's window and vote, given where its article starts and ends."""
    windows = np.full((len(places), 2 * REACH), UNKNOWN, np.int32)
    votes = np.empty(len(places), np.int64)
    for mention, at in enumerate(places):
        for slot, step in enumerate(STEPS_AWAY):
            if starts[mention] <= at + step < ends[mention] and terms[at + step] != terms[at]:
                windows[mention, slot] = terms[at + step]
        votes[mention] = _vote(terms[at + 1 : ends[mention]], kinds)
    return windows, votes


@numba.njit(cache=True)
def _vote(following: NDArray[np.int32], kinds: NDArray[np.int8]) -> int:
    """1 if `she` comes before any name in the terms that follow a mention, and -1 for `he`."""
    for term in following[:PRONOUN_REACH]:
        if kinds[term] != WORD:
            return int(kinds[term] == SHE) - int(kinds[term] == HE)
    return 0


@dataclass(frozen=True)
class Coverage:
    """Some rows of `contexts` about one person, sorted by `ORDER`."""

    rows: pa.Table

    def __len__(self) -> int:
        return len(self.rows)

    def period_ranges(self) -> Iterator[tuple[int, int, int]]:
        """Each period, and the articles at which it starts and stops."""
        for start, stop in runs(self.periods):
            yield int(self.periods[start]), start, stop

    def thinned(self, articles: int) -> "Coverage":
        """At most so many articles, evenly spaced in time."""
        if len(self) <= articles:
            return self
        return Coverage(self.rows.take(evenly_spaced(len(self), articles)))

    @cached_property
    def term_id(self) -> int:
        return self.rows["term_id"][0].as_py()

    @cached_property
    def periods(self) -> NDArray[np.int32]:
        return self.rows["period"].to_numpy()

    @cached_property
    def stories(self) -> NDArray[np.int32]:
        return self.rows["story"].to_numpy()

    @property
    def windows(self) -> NDArray[np.int32]:
        """A row for each mention."""
        return self._unpacked[0].reshape(-1, 2 * REACH)

    @cached_property
    def offsets(self) -> NDArray[np.int64]:
        """Article `i` owns the mentions `offsets[i]:offsets[i + 1]`."""
        return self._unpacked[1] // (2 * REACH)

    @cached_property
    def _unpacked(self) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        return unpack(self.rows["windows"], np.int32)


def evenly_spaced(items: int, chosen: int) -> NDArray[np.int64]:
    return np.arange(chosen) * items // chosen


def by_person(batches: Iterable[pa.RecordBatch]) -> Iterator[Coverage]:
    """Each person's rows, from batches that are sorted by person."""
    held: list[pa.RecordBatch] = []
    for batch in batches:
        people = batch["term_id"].to_numpy()
        for start, stop in runs(people):
            if held and held[0]["term_id"][0].as_py() != people[start]:
                yield Coverage(pa.Table.from_batches(held))
                held = []
            held.append(batch.slice(start, stop - start))
    if held:
        yield Coverage(pa.Table.from_batches(held))
