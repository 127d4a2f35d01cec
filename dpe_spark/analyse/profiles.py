"""Count the words and pronouns around a person, for comparing groups of people."""

import numpy as np
import pyarrow as pa

from dpe_spark.analyse.contexts import Coverage
from dpe_spark.analyse.tables import ALL_PERIODS, PROFILES

# More would only enlarge the table: a contrast scales the much-covered down anyway.
_MOST_ARTICLES = 250


def profiles(coverage: Coverage, people: int) -> pa.Table:
    """A row of `profiles` for each of the person's periods, and one for them all."""
    rows = []
    for period, part in [(ALL_PERIODS, coverage), *coverage.by_period()]:
        windows, pronouns = part.thinned(_MOST_ARTICLES).windows, part.rows["pronoun"].to_numpy()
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
