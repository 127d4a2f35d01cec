"""How pairs are weighted, and how their counts become PPMI."""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from dpe_spark.count.thresholds import default_shift
from dpe_spark.settings.count import Counting

# Most of a person's cells are this close to chance. They move no answer, and cost as much as any.
_LEAST_PERSON_RATIO = 1.05


class Weighting(NamedTuple):
    """The counting settings in the form that the kernels take."""

    window: int
    shift: float = 1.0
    people: int = 0
    """Terms with an id below this are counted and smoothed as people."""
    extras: NDArray[np.int64] = np.zeros(1, np.int64)
    """What a mention adds to the plain count of each token around it. It is in the middle."""
    prior: float = 0.0
    prior_per_mention: float = 0.0

    @property
    def reach(self) -> int:
        return max(self.window, len(self.extras) // 2)


def weighting_for(counting: Counting, terms: int, people: int) -> Weighting:
    window, shift = counting.window, counting.shift or default_shift(terms)
    if counting.people == "plain":
        return Weighting(window, shift)
    reach = max(window, counting.people_window)
    extras = (np.abs(np.arange(-reach, reach + 1)) > window).astype(np.int64)
    extras[reach - window : reach] = counting.title_weight - 1
    return Weighting(window, shift, people, extras, counting.prior, counting.prior_per_mention)


@numba.njit(cache=True, error_model="numpy")
def ratios_above_one(
    rows: NDArray[np.int32],
    cells: tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int64]],
    uses: NDArray[np.float64],
    weighting: Weighting,
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float32]]:
    """The cells whose PMI is high enough, before its logarithm. Overwrites their columns."""
    offsets, columns, counts = cells
    kept_offsets, ratios = np.zeros_like(offsets), np.empty(len(columns), np.float32)
    total, extra_weight, kept = uses.sum(), weighting.extras.sum(), 0
    typical_uses = (uses * uses).sum() / total
    for row, term in enumerate(rows):
        for cell in range(offsets[row], offsets[row + 1]):
            column = columns[cell]
            by_chance = uses[term] * uses[column] / total
            is_person, is_with_person = term < weighting.people, column < weighting.people
            if is_person and term == column:
                continue  # it would say who they are, and nothing of what they do
            if is_person or is_with_person:
                by_chance *= 2 * weighting.window + extra_weight * (is_person + is_with_person)
                if is_person != is_with_person:
                    # Drawing words by the square of their uses keeps function words out of the row.
                    by_chance *= uses[column if is_person else term] / typical_uses
                mentions = uses[term] * is_person + uses[column] * is_with_person
                prior = weighting.prior + weighting.prior_per_mention * mentions
                ratios[kept] = (counts[cell] + prior) / (by_chance + prior)
                least = _LEAST_PERSON_RATIO
            else:
                ratios[kept] = counts[cell] / (by_chance * weighting.shift)
                least = 1.0
            columns[kept] = column
            kept += ratios[kept] > least
        kept_offsets[row + 1] = kept
    return kept_offsets, columns[:kept], ratios[:kept]
