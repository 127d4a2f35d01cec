"""Guess who a lone surname means from who bears it in other articles of about that time."""

import numba
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpe_spark.link.columns import codes, distinct

# Weights are whole numbers, so that no sum depends on the order of the rows.
SAME_DAY = 100_000
"""The weight of one article of the same day and section."""
_DAYS = 120
BY_DAYS_APART = (SAME_DAY / (1 + np.arange(_DAYS + 1) / 3)).astype(np.int64)
OTHER_SECTION = 8  # divides the weight
ANY_TIME = SAME_DAY // 1000


def likeliest(
    questions: pa.Table, bearers: pa.Table
) -> tuple[pa.Array, NDArray[np.int64], NDArray[np.int64]]:
    """For each question, the bearer with most weight or null, that weight, and all bearers'."""

    def shared_codes(column: str) -> list[NDArray[np.int32]]:
        both = pa.chunked_array([*questions[column].chunks, *bearers[column].chunks], "string")
        return np.split(codes(both), [len(questions)])

    (asked_word, word), (asked_section, section) = map(shared_codes, ("word", "section"))
    people, person = distinct(bearers["person"])
    asked_day, asked_sex = (questions[c].to_numpy() for c in ("day", "sex"))
    day, sex, articles = (bearers[c].to_numpy() for c in ("day", "sex", "articles"))
    asked = np.stack([asked_word, asked_day, asked_section, asked_sex], axis=1, dtype=np.int64)
    borne = np.stack([word, day, section, sex, person, articles], axis=1, dtype=np.int64)

    order = np.argsort(asked_word)
    answers = np.empty((len(asked), 3), np.int64)
    answers[order] = _weigh(asked[order], borne[np.lexsort((day, word))], len(people))
    leader, weight, total = answers.T
    return pa.array(people, pa.string()).take(pa.array(leader, mask=leader < 0)), weight, total


_WORD, _DAY, _SECTION, _SEX, _PERSON, _ARTICLES = range(6)


@numba.njit(cache=True)
def _weigh(asked: NDArray[np.int64], borne: NDArray[np.int64], people: int) -> NDArray[np.int64]:
    """Both are in order of word, and `borne` then of day."""
    words, days = borne[:, _WORD].copy(), borne[:, _DAY].copy()
    lasting, recent = np.zeros(people, np.int64), np.zeros(people, np.int64)
    # By the sex asked for: the bearer with most articles at any time, and the weight of them all.
    best_ever, total_ever = np.full(3, -1), np.zeros(3, np.int64)
    answers, low, high = np.empty((len(asked), 3), np.int64), 0, 0
    for n, (word, day, section, sex) in enumerate(asked):
        if n == 0 or word != asked[n - 1, _WORD]:
            lasting[borne[low:high, _PERSON]] = 0
            low, high = np.searchsorted(words, word), np.searchsorted(words, word, side="right")
            best_ever[:], total_ever[:] = -1, 0
            for row in borne[low:high]:
                lasting[row[_PERSON]] += ANY_TIME * row[_ARTICLES]
                for wanted in (-1, 0, 1):
                    if wanted * row[_SEX] >= 0:
                        total_ever[wanted] += ANY_TIME * row[_ARTICLES]
                        best = best_ever[wanted]
                        if best < 0 or lasting[row[_PERSON]] > lasting[best]:
                            best_ever[wanted] = row[_PERSON]

        leader, total = best_ever[sex], total_ever[sex]
        first = low + np.searchsorted(days[low:high], day - _DAYS)
        stop = low + np.searchsorted(days[low:high], day + _DAYS, side="right")
        for at in range(first, stop):
            if sex * borne[at, _SEX] >= 0:
                person = borne[at, _PERSON]
                weight = BY_DAYS_APART[abs(days[at] - day)] * borne[at, _ARTICLES]
                weight = weight if borne[at, _SECTION] == section else weight // OTHER_SECTION
                recent[person] += weight
                total += weight
                if recent[person] + lasting[person] > recent[leader] + lasting[leader]:
                    leader = person
        answers[n] = leader, recent[leader] + lasting[leader] if leader >= 0 else 0, total
        for at in range(first, stop):
            recent[borne[at, _PERSON]] = 0
    return answers
