"""Count the words and pronouns around a person, for comparing groups of people."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpe_spark.analyse.contexts import Coverage
from dpe_spark.analyse.tables import ALL_PERIODS, PROFILES, PRONOUNS, REACH

# More would only enlarge the table: a contrast scales the much-covered down anyway.
_MOST_ARTICLES = 250
_WORD, _HE, _SHE, _SOMEONE_ELSE = range(4)


def term_kinds(terms: Sequence[str], people: int) -> NDArray[np.int8]:
    """The last entry is for UNKNOWN, which may be a name too rare for the vocabulary."""
    kinds = dict.fromkeys(PRONOUNS["he"], _HE) | dict.fromkeys(PRONOUNS["she"], _SHE)
    words = [kinds.get(term, _WORD) for term in terms[people:]]
    return np.array([*[_SOMEONE_ELSE] * people, *words, _SOMEONE_ELSE], np.int8)


def profiles(coverage: Coverage, kinds: NDArray[np.int8]) -> pa.Table:
    """A row of `profiles` for each of the person's periods, and one for them all."""
    rows = []
    for period, part in [(ALL_PERIODS, coverage), *coverage.by_period()]:
        windows = part.thinned(_MOST_ARTICLES).windows
        words, counts = np.unique(windows[kinds[windows] != _SOMEONE_ELSE], return_counts=True)
        lean = _pronoun_lean(part, kinds)
        rows.append(
            {
                "term_id": coverage.term_id,
                "period": period,
                "words": words.tobytes(),
                "counts": counts.astype(np.int32).tobytes(),
                "he": np.count_nonzero(lean < 0),
                "she": np.count_nonzero(lean > 0),
            }
        )
    return pa.Table.from_pylist(rows, PROFILES.schema)


def _pronoun_lean(coverage: Coverage, kinds: NDArray[np.int8]) -> NDArray[np.int64]:
    """For each article, how many more mentions lead to `she` than to `he`.

    A mention leads to the first pronoun after it, unless anyone else comes between.
    """
    around = kinds[coverage.windows]
    following = around[:, REACH:]
    first = following[np.arange(len(following)), (following != _WORD).argmax(axis=1)]
    return np.add.reduceat((first == _SHE).astype(int) - (first == _HE), coverage.offsets[:-1])
