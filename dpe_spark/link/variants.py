"""Decide which full names are forms of one person's, from where and when each is used."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, combinations, product
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpe_spark.grouping import begins_run
from dpe_spark.link.columns import codes
from dpe_spark.link.given_names import SEX_OF_GIVEN_NAME, other_forms
from dpe_spark.link.names import Name, agree, ends_with

# A form joins a commoner one if this share of its articles has one of the other's near by:
_SUPPORT = 0.5
# in the same section within so many days, or about the same other person within so many.
_SECTION_DAYS, _COMPANY_DAYS = 14, 180
# Another reading of a name is a rival with this support and this share of the commonest's use.
_RIVAL_SUPPORT, _RIVAL_SHARE = 0.2, 0.1
# A Jr who shares more of his articles than this with the plain name is its bearer's son.
_TOGETHER, _FEWEST_TO_TELL = 0.1, 3


def merge_variants(names: Sequence[Name], name: NDArray[np.integer], rows: pa.Table) -> list[int]:
    """For each of some distinct names, the one that it merges into, which may be itself.

    `name` says which of them each appearance has.
    """
    usage = _Usage(len(names), name, rows)
    by_surname = defaultdict(list)
    for number, each in enumerate(names):
        if each.given and usage.articles[number]:
            by_surname[each.words[-1]].append(number)
    heads = list(range(len(names)))
    for family in by_surname.values():
        if len(family) > 1:
            for number, head in _merge_family(family, names, usage):
                heads[number] = head
    return heads


class _Usage:
    """The articles that use each name."""

    def __init__(self, count: int, name: NDArray[np.integer], rows: pa.Table) -> None:
        article = rows["article"].to_numpy()
        order = np.lexsort((article, name))
        order = order[begins_run(name[order], article[order])]
        self._bounds = np.searchsorted(name[order], np.arange(count + 1)).tolist()
        self.articles: list[int] = np.diff(self._bounds).tolist()
        self._article = article[order]
        day = rows["day"].to_numpy()[order]
        # A topic and a day in one number, so that nearness is a search in a sorted array.
        section, company = (codes(rows[c])[order] for c in ("section", "company"))
        self._in_section = (section.astype(np.int64) << 32) + day
        self._in_company = (company.astype(np.int64) << 32) + day
        self._has_company = rows["company"].to_numpy()[order] != 0
        self._sorted = cache(self._topics)

    def support(self, rare: int, common: int) -> float:
        sections, companies = self._sorted(common)
        near = _near(self._of(self._in_company, rare), companies, _COMPANY_DAYS)
        near &= self._of(self._has_company, rare)
        near |= _near(self._of(self._in_section, rare), sections, _SECTION_DAYS)
        return np.count_nonzero(near) / len(near)

    def seldom_together(self, one: int, other: int) -> bool:
        both = np.intersect1d(self._of(self._article, one), self._of(self._article, other), True)
        fewer = min(self.articles[one], self.articles[other])
        return fewer >= _FEWEST_TO_TELL and len(both) <= _TOGETHER * fewer

    def _topics(self, name: int) -> list[NDArray[np.int64]]:
        return [np.sort(self._of(days, name)) for days in (self._in_section, self._in_company)]

    def _of(self, values: NDArray[Any], name: int) -> NDArray[Any]:
        return values[self._bounds[name] : self._bounds[name + 1]]


def _near(values: NDArray[np.int64], ordered: NDArray[np.int64], days: int) -> NDArray[np.bool_]:
    return ordered.searchsorted(values - days) < ordered.searchsorted(values + days, "right")


def _merge_family(
    family: list[int], names: Sequence[Name], usage: _Usage
) -> Iterator[tuple[int, int]]:
    """`family` shares a last word."""
    pairs = set(_candidates(family, names))
    family = sorted(set(chain(*pairs)), key=lambda n: (-usage.articles[n], names[n].key))
    rank = {number: place for place, number in enumerate(family)}
    readings: defaultdict[int, dict[int, float]] = defaultdict(dict)
    for pair in pairs:
        common, rare = sorted(pair, key=rank.__getitem__)
        if rare not in readings.get(common, ()) and _could_be_one(rare, common, names, usage):
            support = usage.support(rare, common)
            if support >= _RIVAL_SUPPORT:
                readings[rare][common] = readings[common][rare] = support

    def is_vague(number: int) -> bool:
        """George Bush could be George W. or George H. W., so is neither."""
        floor = _RIVAL_SHARE * max(usage.articles[other] for other in readings[number])
        rivals = [names[other] for other in readings[number] if usage.articles[other] >= floor]
        return not all(_alike(*pair) for pair in combinations(rivals, 2))

    groups: dict[int, list[int]] = {}
    for number in (n for n in family if n in readings and not is_vague(n)):
        for head in sorted(readings[number].keys() & groups.keys(), key=rank.__getitem__):
            fits = all(_alike(names[number], names[member]) for member in groups[head])
            if fits and readings[number][head] >= _SUPPORT:
                groups[head].append(number)
                yield number, head
                break
        else:
            groups[number] = [number]


def _candidates(family: list[int], names: Sequence[Name]) -> Iterator[tuple[int, int]]:
    """Pairs whose first names could agree. Trying all the pairs of Smiths would take hours."""
    by_first = defaultdict(list)
    for number in family:
        by_first[names[number].words[0]].append(number)
    for first, bearers in by_first.items():
        yield from combinations(bearers, 2)
        for start in (first[0], *other_forms(first)):
            if start != first and start in by_first:
                yield from product(bearers, by_first[start])
        for number in bearers:
            if (second := names[number].words[1]) != first and second in by_first:
                yield from ((number, other) for other in by_first[second])


def _alike(one: Name, other: Name) -> bool:
    if one.suffix and other.suffix and one.suffix != other.suffix:
        return False
    shorter, longer = (one, other) if len(one.words) < len(other.words) else (other, one)
    is_double_surname = shorter.words[0] not in SEX_OF_GIVEN_NAME and ends_with(longer, shorter)
    return is_double_surname or agree(one, other)


def _could_be_one(one: int, other: int, names: Sequence[Name], usage: _Usage) -> bool:
    if not _alike(names[one], names[other]):
        return False
    if names[one].suffix == names[other].suffix:
        return True
    # Only a formal style adds Jr to someone known without it: Joseph R. Biden Jr.
    suffixed = names[one] if names[one].suffix else names[other]
    return len(suffixed.given) > 1 and usage.seldom_together(one, other)
