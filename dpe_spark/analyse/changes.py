"""Compare each of a person's periods with the one before it."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpe_spark.analyse.distance import Comparison, Sample
from dpe_spark.analyse.drift import Drift
from dpe_spark.analyse.tables import COMPARISON

_TERMS_LISTED = 8


def comparisons(term_id: int, samples: Mapping[int, Sample], drift: Drift) -> pa.Table:
    """A row for each scored period but the first. A period that is too thin is passed over."""
    periods = list(samples)
    rows = [
        {"term_id": term_id, "period": period, "since": since}
        | _described(drift.compare(samples, since, period))
        for since, period in pairwise(periods)
    ]
    for row, following in pairwise(rows):
        is_undone = (
            drift.compare(samples, row["since"], following["period"]).distance < following["score"]
        )
        row.setdefault("outcome", "one-off" if is_undone else "lasted")
        if row["outcome"] == "one-off" and row["score"] > following["score"] / 2 > 0:
            following["outcome"] = "return"
    if rows:
        rows[-1].setdefault("outcome", "too soon")
    return pa.Table.from_pylist(rows, COMPARISON)


def with_q_values(rows: pa.Table) -> pa.Table:
    """Benjamini and Hochberg's false discovery rate, over all the rows."""
    # Slow to import, and only the driver needs it.
    from scipy.stats import false_discovery_control

    return rows.append_column("q_value", [false_discovery_control(rows["p_value"].to_numpy())])


def _described(comparison: Comparison) -> dict[str, Any]:
    score, margin = comparison.distance, comparison.margin()
    moved = np.flatnonzero(comparison.parts > 1e-9)
    moved = moved[np.argsort(-comparison.parts[moved], kind="stable")]
    gained = _leading(moved, comparison, +1)
    return {
        "score": score,
        "low": score - margin,
        "high": score + margin,
        "p_value": comparison.p_value(),
        "gained": gained.tolist(),
        "gains": comparison.difference[gained].tolist(),
        "lost": _leading(moved, comparison, -1).tolist(),
    }


def _leading(terms: NDArray[np.intp], comparison: Comparison, sign: int) -> NDArray[np.intp]:
    """The first terms that moved one way, both in themselves and against everyone's drift."""
    own_move = comparison.after.mean[terms] - comparison.before.mean[terms]
    return terms[(sign * own_move > 0) & (sign * comparison.difference[terms] > 0)][:_TERMS_LISTED]
