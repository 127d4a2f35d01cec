"""Count the words and pronouns around a person, for comparing groups of people."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpe_spark.analyse.contexts import Coverage, evenly_spaced
from dpe_spark.analyse.tables import ALL_PERIODS, PROFILES

# More would only enlarge the table: a contrast scales the much-covered down anyway.
_MOST_ARTICLES = 250


def profiles(coverage: Coverage, people: int) -> pa.Table:
    """A row of `profiles` for each of the person's periods, and one for them all."""
    rows, votes = [], coverage.rows["pronoun"].to_numpy()
    for period, start, stop in [(ALL_PERIODS, 0, len(coverage)), *coverage.period_ranges()]:
        windows, pronouns = _sampled_windows(coverage, start, stop), votes[start:stop]
        words, counts = np.unique(windows[windows >= people], return_counts=True)
        rows.append(
            {
                "term_id": coverage.term_id,
                "period": period,
                "words": words.tobytes(),
                "counts": counts.astype(np.int32).tobytes(),
                "she": np.count_nonzero(pronouns > 0),
                "he": np.count_nonzero(pronouns < 0),
            }
        )
    return pa.Table.from_pylist(rows, PROFILES.schema)


def _sampled_windows(coverage: Coverage, start: int, stop: int) -> NDArray[np.int32]:
    offsets = coverage.offsets[start : stop + 1]
    windows = coverage.windows[offsets[0] : offsets[-1]]
    if stop - start <= _MOST_ARTICLES:
        return windows
    is_chosen = np.zeros(stop - start, np.bool_)
    is_chosen[evenly_spaced(stop - start, _MOST_ARTICLES)] = True
    return windows[np.repeat(is_chosen, np.diff(offsets))]
