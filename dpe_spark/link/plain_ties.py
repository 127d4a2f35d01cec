"""Tie the names that nothing else in their article bears on, which most names are.

Such a name stands for itself, and its bare surname after it stands for it. Finding them in one
compiled pass leaves `in_article.py` only the names that share a word.
"""

import numba
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpe_spark.grouping import owners, runs
from dpe_spark.link.columns import codes
from dpe_spark.link.in_article import tie_names, words_consulted
from dpe_spark.link.names import Name
from dpe_spark.link.rules import Rule

Index = NDArray[np.int32]

RULES = list(Rule)
_TANGLED = -1


def tie_articles(
    names: list[Name], written: Index, bounds: NDArray[np.intp]
) -> tuple[list[Name], Index, NDArray[np.int8]]:
    """`tie_names` for each article `written[bounds[i]:bounds[i + 1]]` of places in `names`.

    Gives the names with any new ones after them, and each span's place there and in RULES.
    """
    words = pa.array(list(map(words_consulted, names)), pa.list_(pa.string()))
    is_full = np.array([bool(name.given) for name in names], bool)
    is_bare = np.array([name.key == name.words[0] and not name.title for name in names], bool)
    consulted = codes(words.flatten()), words.offsets.to_numpy()
    tied = _tie_plain(written, bounds, consulted, is_full, is_bare)
    by_itself = np.where(is_full, RULES.index(Rule.FULL_NAME), RULES.index(Rule.NO_CLEAR_BEARER))
    rules = np.where(tied == written, by_itself[written], RULES.index(Rule.SURNAME)).astype(np.int8)

    tangled = np.flatnonzero(tied == _TANGLED)
    left = [names[number] for number in written[tangled].tolist()]
    ties = [tie for low, high in runs(owners(bounds, tangled)) for tie in tie_names(left[low:high])]
    people = {person: None for person, _ in ties}
    places = {person: place for place, person in enumerate(people, len(names))}
    numbers = {rule: number for number, rule in enumerate(RULES)}
    tied[tangled] = [places[person] for person, _ in ties]
    rules[tangled] = [numbers[rule] for _, rule in ties]
    return [*names, *people], tied, rules


@numba.njit(cache=True)
def _tie_plain(
    written: Index,
    bounds: NDArray[np.intp],
    consulted: tuple[Index, Index],
    is_full: NDArray[np.bool_],
    is_bare: NDArray[np.bool_],
) -> Index:
    """Each name's words are `words[offsets[name]:offsets[name + 1]]`, its last word first."""
    words, offsets = consulted
    tied = np.empty_like(written)
    meaning, first_span = np.empty(len(is_full), np.int32), np.full(len(is_full), -1)
    users, bare_user = np.zeros(len(words), np.int32), np.zeros(len(words), np.int32)
    for article in range(len(bounds) - 1):
        low, high = bounds[article], bounds[article + 1]
        for span in range(high - 1, low - 1, -1):
            first_span[written[span]] = span
        present = [written[span] for span in range(low, high) if first_span[written[span]] == span]
        for name in present:
            meaning[name] = _TANGLED
            for word in words[offsets[name] : offsets[name + 1]]:
                users[word] += 1
                bare_user[word] = -1
        for name in present:
            if is_bare[name]:
                bare_user[words[offsets[name]]] = name

        for name in present:
            shared, surname = 0, bare_user[words[offsets[name]]]
            for word in words[offsets[name] : offsets[name + 1]]:
                shared += users[word] - 1
            introduces = is_full[name] and surname >= 0 and first_span[name] < first_span[surname]
            if shared == 0:
                meaning[name] = name
            elif shared == 1 and introduces:
                meaning[name] = meaning[surname] = name
        for span in range(low, high):
            tied[span] = meaning[written[span]]
        for name in present:
            for word in words[offsets[name] : offsets[name + 1]]:
                users[word] = 0
    return tied
