"""Compare each of a person's periods with the one before it."""

from collections.abc import Callable, Mapping
from itertools import pairwise, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpe_spark.analyse.distance import Comparison
from dpe_spark.analyse.drift import Drift
from dpe_spark.analyse.sparse import Vectors, largest
from dpe_spark.analyse.tables import COMPARISON, SIGNIFICANT

Row = dict[str, Any]

_TERMS_LISTED = 8


def comparisons(term_id: int, samples: Mapping[int, Vectors], drift: Drift) -> pa.Table:
    """A row for each scored period but the first. A period that is too thin is passed over."""
    periods = list(samples)
    rows = [
        {"term_id": term_id, "period": period, "since": since}
        | _described(drift.compare(samples, since, period))
        for since, period in pairwise(periods)
    ]

    def distance(since: int, period: int) -> float:
        return drift.compare(samples, since, period).distance

    previous = None
    for row, following in zip_longest(rows, rows[1:]):
        row["outcome"] = _outcome(previous, row, following, distance)
        previous = row
    return pa.Table.from_pylist(rows, COMPARISON)


def with_q_values(rows: pa.Table) -> pa.Table:
    """Benjamini and Hochberg's false discovery rate, over all the rows."""
    # Slow to import, and only the driver needs it.
    from scipy.stats import false_discovery_control

    return rows.append_column("q_value", [false_discovery_control(rows["p_value"].to_numpy())])


def _outcome(
    previous: Row | None, row: Row, following: Row | None, distance: Callable[[int, int], float]
) -> str | None:
    """A change lasted if the next period is nearer to the new coverage than to the old."""
    if row["p_value"] >= SIGNIFICANT:
        return None
    if previous and previous["outcome"] == "one-off" and previous["score"] > row["score"] / 2:
        return "return"
    if not following:
        return "too soon"
    is_undone = distance(row["since"], following["period"]) < following["score"]
    return "one-off" if is_undone else "lasted"


def _described(comparison: Comparison) -> Row:
    score, margin = comparison.distance, comparison.margin()
    gained, lost = _leading(comparison, +1), _leading(comparison, -1)
    return {
        "score": score,
        "low": score - margin,
        "high": score + margin,
        "p_value": comparison.p_value(),
        "gained": comparison.terms[gained].tolist(),
        "gains": comparison.difference[gained].tolist(),
        "lost": comparison.terms[lost].tolist(),
    }


def _leading(comparison: Comparison, sign: int) -> NDArray[np.intp]:
    """The places of the terms that moved most one way, in themselves and against the drift."""
    has_moved = (sign * comparison.own_move > 0) & (sign * comparison.difference > 0)
    return largest(comparison.parts * has_moved, comparison.terms, _TERMS_LISTED, 1e-9)
