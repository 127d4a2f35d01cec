"""Which pronoun an article uses for a person."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

PRONOUNS = {"she": ("she", "her", "hers", "herself"), "he": ("he", "him", "his", "himself")}
WORD, SHE, HE, PERSON, RARE = range(5)
# About the rest of a sentence and the start of the next.
PRONOUN_REACH = 30


def term_kinds(terms: Sequence[str], people: int) -> NDArray[np.int8]:
    """The last entry is for UNKNOWN, which may be a name too rare for the vocabulary."""
    kinds = dict.fromkeys(PRONOUNS["she"], SHE) | dict.fromkeys(PRONOUNS["he"], HE)
    words = [kinds.get(term, WORD) for term in terms[people:]]
    return np.array([*[PERSON] * people, *words, RARE], np.int8)
