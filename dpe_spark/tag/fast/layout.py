"""Choose the tokens that could be part of a name, and say what each of them may look at."""

from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray

from dpe_spark.grouping import owners, run_starts
from dpe_spark.tag.fast.lexicon import (
    ABSENT,
    CAPITALISED,
    HYPHEN,
    INITIAL,
    LOWER_CASE,
    NEVER_A_NAME,
    POINT,
    SHORT,
    Words,
)
from dpe_spark.text.tokens import JOINED, LINE_BREAK

_REACH = 4

Index = NDArray[np.int32]


@dataclass(frozen=True)
class Layout:
    """A row for each candidate. No index leads out of the candidate's own text."""

    tokens: NDArray[np.int64]
    words: Index
    """The words that any candidate sees. `own` and `window` count in this list."""
    own: Index
    window: Index
    """The words on either side, as far as the line goes."""
    gaps: Index
    """The spacing before the token before, itself and the next two."""
    neighbours: Index
    """The candidates before and after it in its run, and before and after the run."""
    runs: Index
    """Equal for candidates that touch, and so could be one name."""
    echoes: Index
    """Equal for the uses of one word in one text."""
    texts: Index


def lay_out(
    words: Words, ids: Index, gaps: NDArray[np.uint8], offsets: NDArray[np.int64]
) -> Layout:
    kinds = words.kinds[ids]
    tokens = candidates(kinds, gaps)
    texts = owners(offsets, tokens).astype(np.int32)
    seen, own, window, spacing = _windows(tokens, ids, gaps, len(words.kinds))
    runs = _runs(tokens, kinds, gaps)
    echoes = _echoes(words.terms[ids[tokens]], texts, len(words.terms))
    return Layout(tokens, seen, own, window, spacing, _neighbours(runs, texts), runs, echoes, texts)


def candidates(kinds: NDArray[np.uint8], gaps: NDArray[np.uint8]) -> NDArray[np.int64]:
    """Capitalised words, short words just before one (van der), and words hyphenated to one."""

    def has(bits: int) -> NDArray[np.bool_]:
        return kinds & bits == bits

    capitalised, same_line = has(CAPITALISED), gaps != LINE_BREAK
    leads = _next(capitalised & same_line)
    leads |= _next(leads & same_line)
    hyphen = has(HYPHEN) & (gaps == JOINED) & _previous(capitalised)
    trails = _previous(hyphen) & (gaps == JOINED)
    possible = capitalised | (has(LOWER_CASE) & (trails | (has(SHORT) & leads)))
    is_initial = has(INITIAL) & _next(has(POINT) & (gaps == JOINED))
    return np.flatnonzero((possible & ~has(NEVER_A_NAME)) | is_initial)


def _next(flags: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return np.append(flags, False)[1:]


def _previous(flags: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return np.append(False, flags)[:-1]


def _runs(tokens: NDArray[np.int64], kinds: NDArray[np.uint8], gaps: NDArray[np.uint8]) -> Index:
    before, after = tokens[:-1], tokens[1:]
    mark = kinds[before + 1]
    bridge = (mark & HYPHEN > 0) | ((mark & POINT > 0) & (kinds[before] & INITIAL > 0))
    bridged = (after - before == 2) & bridge & (gaps[before + 1] == JOINED)
    touching = ((after - before == 1) | bridged) & (gaps[after] != LINE_BREAK)
    return np.cumsum(np.append(False, ~touching), dtype=np.int32)[: len(tokens)]


def _neighbours(runs: Index, texts: Index) -> Index:
    own = np.arange(len(runs), dtype=np.int32)
    bounds = np.append(run_starts(runs), len(runs)).astype(np.int32)
    others = np.stack([own - 1, own + 1, bounds[runs] - 1, bounds[runs + 1]], axis=1)
    # The step past either end lands on the appended value, which matches no candidate.
    in_run = np.append(runs, ABSENT)[others[:, :2]] == runs[:, None]
    in_text = np.append(texts, ABSENT)[others[:, 2:]] == texts[:, None]
    return np.where(np.hstack([in_run, in_text]), others, np.int32(ABSENT))


@numba.njit(cache=True)
def _windows(
    tokens: NDArray[np.int64], ids: Index, gaps: NDArray[np.uint8], word_count: int
) -> tuple[Index, Index, Index, Index]:
    own = np.empty(len(tokens), np.int32)
    window = np.full((len(tokens), 2 * _REACH), ABSENT, np.int32)
    spacing = np.full((len(tokens), 4), LINE_BREAK, np.int32)
    places, seen, count = np.full(word_count, ABSENT, np.int32), np.empty(word_count, np.int32), 0
    for row, token in enumerate(tokens):
        first, last = token, token
        while token - first < _REACH and gaps[first] != LINE_BREAK:
            first -= 1
        while last - token < _REACH and last + 1 < len(ids) and gaps[last + 1] != LINE_BREAK:
            last += 1
        for other in range(first, last + 1):
            word, step = ids[other], other - token
            if places[word] == ABSENT:
                places[word], seen[count] = count, word
                count += 1
            if step == 0:
                own[row] = places[word]
            else:
                window[row, _REACH + step - (step > 0)] = places[word]
            if -1 <= step <= 2:
                spacing[row, step + 1] = gaps[other]
    return seen[:count], own, window, spacing


@numba.njit(cache=True)
def _echoes(terms: Index, texts: Index, term_count: int) -> Index:
    echoes, count = np.empty(len(terms), np.int32), 0
    last_text, last_echo = np.full(term_count, ABSENT, np.int32), np.empty(term_count, np.int32)
    for row, term in enumerate(terms):
        if last_text[term] != texts[row]:
            last_text[term], last_echo[term] = texts[row], count
            count += 1
        echoes[row] = last_echo[term]
    return echoes
