"""How much a term, a pair or a period needs to be kept."""

from collections.abc import Mapping

import numpy as np

_PAPER_TOKENS, _PAPER_MIN_COUNT = 1.65e9, 500
_TERMS_PER_SHIFT = 250


def default_min_count(tokens: int) -> int:
    """The paper's 500 at its corpus size, and 30 at 37M tokens: vocabularies of like size."""
    return max(2, round(_PAPER_MIN_COUNT * (tokens / _PAPER_TOKENS) ** 0.74))


def default_shift(terms: int) -> float:
    """PMI reaches about the logarithm of the vocabulary's size, so a small one can spare none."""
    return max(1.0, terms / _TERMS_PER_SHIFT)


def thin_periods(characters: Mapping[int, int], min_share: float) -> set[int]:
    """The periods with under a share of the typical one's text.

    The typical period holds the median character, so no number of stray dates can be typical.
    """
    sizes = np.array(list(characters.values()))
    typical = np.quantile(sizes, 0.5, weights=sizes, method="inverted_cdf")
    return {period for period, size in characters.items() if size < min_share * typical}
