"""Take a written name apart, and say whether two names could be one person's."""

import re
from dataclasses import dataclass
from functools import lru_cache

from dpe_spark.link.given_names import FEMALE, MALE, SEX_OF_GIVEN_NAME, UNKNOWN, other_forms
from dpe_spark.text.folding import fold


def _titles(words: str, sex: int) -> dict[str, int]:
    return dict.fromkeys(words.split(), sex)


# Before a single name, these are as good as a first name: Pope Francis is not just any Francis.
_REGAL = _titles("pope king prince emperor", MALE) | _titles("queen princess empress", FEMALE)
_NOBLE = _titles("lord baron", MALE) | _titles("lady baroness", FEMALE)
_SHOWN = _REGAL | _NOBLE
TITLES = (
    _SHOWN
    | _titles("mr sir sheikh", MALE)
    | _titles("mrs ms miss dame madame", FEMALE)
    | _titles(
        "dr prof professor rev reverend president senator sen rep congressman congresswoman "
        "governor gov mayor secretary minister chancellor speaker judge justice gen general lt col "
        "sgt capt adm cardinal archbishop",
        UNKNOWN,
    )
)
_PARTICLES = "al ben bin bint da de del della den der di dos du el ibn la le st ten ter van von"
PARTICLES = frozenset(_PARTICLES.split())
# With a capital and a space after them, these are first names.
_ALSO_GIVEN = ("Al", "Ben", "Della", "AL", "BEN", "DELLA")
SUFFIXES = {"jnr": "jr", "snr": "sr"} | {s: s for s in ("jr", "sr", "ii", "iii", "iv", "xvi")}
_SPECIAL_WORDS = frozenset([*TITLES, *PARTICLES, *SUFFIXES])
_PLAIN = re.compile(r"[A-Z][a-z]*(?: [A-Z][a-z]*)*")
_SEAM = re.compile(r"[a-z]{2}(?<!Mac)(?<!Van)(?=[A-Z])")
# A page's hidden caption, once scraped: Ivo Quill Ivo Tam QuillSenate.
_CAPTIONED = re.compile(r"(.*?\b(\w+[a-z]{2}))\s.*\b\2[A-Z]")
_LONGEST_CAPTION = 200


# Not frozen, which would make it four times as slow to build.
@dataclass(eq=False, slots=True)
class Name:
    """All but `shown` is folded. A short name, such as a lone surname, has nothing in `given`."""

    shown: str
    """As written, less the titles that are no part of it."""
    key: str
    """The words and the suffix. Names with one key are the same name."""
    words: tuple[str, ...]
    given: tuple[str, ...]
    suffix: str
    title: str
    titled_sex: int

    @property
    def surname(self) -> tuple[str, ...]:
        return self.words[len(self.given) :]

    @property
    def implied_sex(self) -> int:
        return SEX_OF_GIVEN_NAME.get(self.given[0], UNKNOWN) if self.given else UNKNOWN


_fold_word = lru_cache(maxsize=1 << 17)(fold)


@lru_cache(maxsize=1 << 17)
def parse(text: str) -> Name:
    words = tuple(text.lower().split())
    if _PLAIN.fullmatch(text) and _SPECIAL_WORDS.isdisjoint(words):
        return Name(text, text.lower(), words, words[:-1], "", "", UNKNOWN)
    return parse_in_full(text)


def parse_in_full(text: str) -> Name:
    """`parse` for any name. Most are a few plain words, and need none of this."""
    if not text.istitle() and (captioned := _CAPTIONED.match(text, endpos=_LONGEST_CAPTION)):
        text = captioned[1]
    parts = [(part, folded) for part in text.split() if (folded := _fold_word(part))]
    if not parts:  # It is all punctuation.
        parts = [(text, text)]
    suffix = SUFFIXES.get(parts[-1][1], "") if len(parts) > 1 else ""
    last = len(parts) - 1 - bool(suffix)

    first, title = 0, ""
    while first < last and parts[first][1] in TITLES:
        title = parts[first][1]
        first += 1
    alone = first == last
    shown = " ".join(part for part, _ in parts[first - (alone and title in _SHOWN) :])
    if alone and title in _REGAL:
        first -= 1

    surname = last
    while surname > first and _is_particle(*parts[surname - 1]):
        surname -= 1
    given = " ".join(folded for _, folded in parts[first:surname]).split()
    words = (*given, *" ".join(folded for _, folded in parts[surname : last + 1]).split(" "))
    key = " ".join((*words, suffix)).rstrip()
    return Name(shown, key, words, tuple(given), suffix, title, TITLES.get(title, UNKNOWN))


def _is_particle(written: str, folded: str) -> bool:
    return folded in PARTICLES and written not in _ALSO_GIVEN


def before_seams(name: Name) -> list[Name]:
    """What it would be if a space were lost before a capital in it: Ivo Quill for Ivo QuillThe."""
    if name.shown.istitle():
        return []
    stems = (parse(name.shown[: seam.end()]) for seam in _SEAM.finditer(name.shown))
    return [stem for stem in stems if stem.key not in SEX_OF_GIVEN_NAME]  # not MaryAnn


def block(word: str) -> str:
    """Names whose last words have one block are decided together: Clinton and the Clintons."""
    return word.rstrip("s")


def agree(one: Name, other: Name) -> bool:
    """Whether two full names differ only by initials, a nickname or absent middle names."""
    if not (one.given and other.given) or _core(one.surname) != _core(other.surname):
        return False
    (first, *middle), (other_first, *other_middle) = one.given, other.given
    if not (_abbreviates(first, other_first) or other_first in other_forms(first)):
        return False
    if middle and other_middle:
        return len(middle) == len(other_middle) and all(map(_abbreviates, middle, other_middle))
    # J. Edgar Hoover is not John Hoover.
    return not any(len(name.given[0]) == 1 and name.given[1:] for name in (one, other))


def ends_with(name: Name, ending: Name) -> bool:
    return name.words[-len(ending.words) :] == ending.words


def _core(surname: tuple[str, ...]) -> tuple[str, ...]:
    """Some papers write Assad, and some al-Assad."""
    return surname[1:] if surname[1:] and surname[0] in ("al", "el") else surname


def _abbreviates(one: str, other: str) -> bool:
    return one == other or one == other[0] or other == one[0]
