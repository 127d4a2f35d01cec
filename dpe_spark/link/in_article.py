"""Tie an article's short names to its full ones."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache

from dpe_spark.link.given_names import SEX_OF_GIVEN_NAME, other_forms
from dpe_spark.link.names import PARTICLES, Name, agree, before_seams, ends_with, parse
from dpe_spark.link.rules import Rule

Tie = tuple[Name, Rule]
# Uses of a surname that make it one person's own, whoever else is named later.
_ESTABLISHED = 2


def tie_names(names: Sequence[Name]) -> list[Tie]:
    """The name that each of an article's names stands for, in order, and by what rule.

    A short name that the article does not explain stands for itself, as NO_CLEAR_BEARER.
    """
    garbled = _run_together(set(names))
    sound = [name for name in names if name not in garbled]
    cuts = _overruns(set(sound))
    ties = iter(_Article([cuts.get(name, name) for name in sound]).ties())
    return [(name, Rule.RUN_TOGETHER) if name in garbled else next(ties) for name in names]


@lru_cache(maxsize=1 << 16)
def words_consulted(name: Name) -> tuple[str, ...]:
    """Names with none of these in common have no say in each other's ties. The last comes first."""
    stems = [stem.words[-1] for stem in before_seams(name)]
    return *name.words[::-1], *stems, *_formal_names(name)


def _formal_names(name: Name) -> Collection[str]:
    """William for Bill. The nickname lists are loose, so both names must be common ones."""
    if name.title or name.key not in SEX_OF_GIVEN_NAME:
        return ()
    return other_forms(name.key) & SEX_OF_GIVEN_NAME.keys()


def _run_together(names: Collection[Name]) -> set[Name]:
    """Tam QuillSenate, where someone is called Quill, is a scraper's slip and nobody's name."""
    stems = [(name, stem.words[-1]) for name in names for stem in before_seams(name)]
    return {name for name, word in stems if any(word in other.words for other in names)}


def _overruns(names: Collection[Name]) -> dict[Name, Name]:
    """Nicolás Maduro Moros is Nicolás Maduro in an article that goes on with Maduro alone."""
    cuts = {}
    for name in names:
        if name.given[1:] and name.given[1][1:] and name.given[1] not in SEX_OF_GIVEN_NAME:
            cut = parse(" ".join(name.shown.split()[:2]))
            others = [other.words for other in names if other.words[1:] != name.words[1:]]
            is_surname = name.words[1:2] in others or name.words[:2] in others
            is_surname &= all(words[-1] != name.words[-1] for words in others)
            if is_surname and cut.words == name.words[:2]:
                cuts[name] = cut
    return cuts


class _Article:
    def __init__(self, names: Sequence[Name]) -> None:
        self.length = len(names)
        self.places: defaultdict[Name, list[int]] = defaultdict(list)
        for place, name in enumerate(names):
            self.places[name].append(place)
        self.short: defaultdict[str, list[Name]] = defaultdict(list)
        for name in self.places:
            if not name.given:
                self.short[name.key].append(name)
        # Each person is known by their fullest name here. These are keyed by it.
        self.fullest: dict[Name, Name] = {}
        self.forms: defaultdict[Name, list[Name]] = defaultdict(list)
        self.holding: defaultdict[str, list[Name]] = defaultdict(list)
        # Van Jones may be a full name, but Trump-Kim is nobody's.
        long = [n for n in self.places if n.given or (n.words[1:] and n.words[0] in PARTICLES)]
        for name in sorted(long, key=self._fullness, reverse=True):
            self._add(name)

    def ties(self) -> list[Tie]:
        ties: dict[int, Tie] = {}
        for name, places in self.places.items():
            if name.given:
                person = self.fullest[name]
                tie = person, Rule.FULL_NAME
                if person.key != name.key:
                    tie = person, Rule.SURNAME if ends_with(person, name) else Rule.VARIANT
                for place in places:
                    ties[place] = tie
            else:
                ties.update(zip(places, self._tie_short(name, places), strict=True))
        return [ties[place] for place in range(self.length)]

    def _fullness(self, name: Name) -> tuple[int, bool, int]:
        return len(name.words), len(name.words[0]) > 1, len(self.places[name])

    def _add(self, name: Name) -> None:
        others = self.holding[name.words[-1]]
        fuller = others and (
            [other for other in others if other.key == name.key]
            or [other for other in others if self._shortens(name, other)]
        )
        person = self.fullest[name] = fuller[0] if len(fuller) == 1 else name
        self.forms[person].append(name)
        if person is name:
            for word in set(name.words):
                self.holding[word].append(name)

    def _shortens(self, name: Name, other: Name) -> bool:
        if name.suffix != other.suffix:
            return False
        if agree(name, other) or name.words == other.words[::-1]:
            return True
        # Duncan Smith after Iain Duncan Smith. A tagger's slip looks alike, but seldom comes first.
        is_later = self.places[name][0] > self.places[other][0]
        return ends_with(other, name) and is_later and name.words[0] not in SEX_OF_GIVEN_NAME

    def _tie_short(self, name: Name, places: list[int]) -> list[Tie]:
        holders = [
            person
            for person in self.holding.get(name.words[-1], ())
            if person.key != name.key and name.suffix in ("", person.suffix)
        ]
        bearers, rule = [person for person in holders if ends_with(person, name)], Rule.SURNAME
        if not bearers:
            bearers, rule = self._called(name, holders), Rule.PART_OF_NAME
        if name.titled_sex:
            bearers = [person for person in bearers if self._sex(person) != -name.titled_sex]
        if not bearers:
            return [(name, Rule.NO_CLEAR_BEARER)] * len(places)
        if len(bearers) > 1:
            bearers = self._narrow(name, bearers)

        named = sorted(
            (place, n)
            for n, person in enumerate(bearers)
            for form in self.forms[person]
            for place in self.places[form]
        )
        uses = self.short[name.key]
        if len(uses) > 1 and self._is_either_of_a_couple(name, uses, bearers):
            return [(name, Rule.AMBIGUOUS)] * len(places)
        if self._needs_no_introduction(uses, bearers, named[0][0]):
            tie = (name, Rule.NO_CLEAR_BEARER) if bearers[1:] else (bearers[0], Rule.UNRIVALLED)
            return [tie] * len(places)
        if len(bearers) > 1:
            return self._by_position(name, uses, bearers, named, rule)
        before, after = (bearers[0], Rule.LATER_FULL_NAME), (bearers[0], rule)
        return [before if place < named[0][0] else after for place in places]

    def _called(self, name: Name, holders: list[Name]) -> list[Name]:
        """Those with the name elsewhere in theirs: a first name, or a family name written first."""
        if name.title not in ("", "sir", "dame", "lady") and name.key in SEX_OF_GIVEN_NAME:
            return []
        if holders:
            return [person for person in holders if f" {name.key} " in f" {person.key} "]
        formal = _formal_names(name)
        return [person for person in self.forms if person.words[0] in formal]

    def _sex(self, person: Name) -> int:
        titled = (form.titled_sex for form in self.forms[person])
        return next(filter(None, titled), person.implied_sex)

    def _has_title(self, person: Name, title: str) -> bool:
        return any(form.title == title for form in self.forms[person])

    def _narrow(self, name: Name, bearers: list[Name]) -> list[Name]:
        """Keep those who fit the title, have no Jr, and do not go by their first name."""
        short = {use.key for uses in self.short.values() for use in uses if not use.title}
        plain = {person.words[0] for person in bearers if not person.suffix}
        for fits in (
            lambda person: name.title and self._has_title(person, name.title),
            lambda person: name.titled_sex and self._sex(person) == name.titled_sex,
            lambda person: not (person.suffix and person.words[0] in plain),
            lambda person: person.words[0] == name.key or person.words[0] not in short,
        ):
            bearers = list(filter(fits, bearers)) or bearers
        return bearers

    def _is_either_of_a_couple(self, name: Name, uses: list[Name], bearers: list[Name]) -> bool:
        """Mr and Mrs are both used, and nothing says which of them the full name is."""
        both = name.titled_sex and any(use.titled_sex == -name.titled_sex for use in uses)
        return bool(both) and not any(map(self._sex, bearers))

    def _needs_no_introduction(self, uses: list[Name], bearers: list[Name], named: int) -> bool:
        """President Trump, in an article that gives only Ivanka Trump in full, is someone else."""
        early = [use for use in uses for place in self.places[use] if place < named]
        if len(early) >= _ESTABLISHED or any(use.title for use in early):
            return True
        return any(use.title == "president" for use in uses) and not any(
            self._has_title(person, "president") for person in bearers
        )

    def _by_position(
        self,
        name: Name,
        uses: list[Name],
        bearers: list[Name],
        named: list[tuple[int, int]],
        rule: Rule,
    ) -> list[Tie]:
        """A shared name is the first bearer's until another is named, and later if established."""
        owner = named[0][1]
        rival_named = next(place for place, n in named if n != owner)
        used = [(place, owner) for use in uses for place in self.places[use]]
        established = sum(place < rival_named for place, _ in used) >= _ESTABLISHED
        owned, previous = set(), owner
        for place, bearer in sorted(named + used):
            if named[0][0] < place < rival_named or (established and previous == owner):
                owned.add(place)
            previous = bearer
        ties = {True: (bearers[owner], rule), False: (name, Rule.AMBIGUOUS)}
        return [ties[place in owned] for place in self.places[name]]
