"""Turn a label for each token into the spans of whole names, and back."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpe_spark.text.tokens import JOINED, LINE_BREAK, Tokens

OUTSIDE, BEGINS, CONTINUES = 0, 1, 2


def name_spans(tokens: Tokens, labels: NDArray[np.uint8]) -> dict[str, pa.ListArray]:
    """The columns `starts` and `ends` of `tags`, with a row for each text.

    A name starts and ends on a word, so a possessive is no part of it, and stays on one line.
    """
    labelled = np.flatnonzero(labels != OUTSIDE)
    words = labelled[tokens.matching(r"^\p{L}", labelled)]
    before, after = words[:-1], words[1:]
    between = after - 1
    same_line = (tokens.gaps[between] != LINE_BREAK) | (between == before)
    same_line &= tokens.gaps[after] != LINE_BREAK
    one_mark = (after - before == 2) & (tokens.gaps[between] == JOINED)
    hyphenated = one_mark & tokens.matching(r"^[-‐‑]$", between) & (tokens.gaps[after] == JOINED)
    abbreviated = tokens.matching(r"^(\p{Lu}\p{M}*|St|Md)$", before)
    initial = one_mark & abbreviated & tokens.matching(r"^\.$", between)
    continued = (labels[after] == CONTINUES) & ((after - before == 1) | initial)
    apart = ~(same_line & (hyphenated | continued))

    first = np.concatenate([words[:1], after[apart]])
    last = np.concatenate([before[apart], words[-1:]])
    offsets = np.searchsorted(first, tokens.offsets).astype(np.int32)
    return {
        "starts": pa.ListArray.from_arrays(offsets, tokens.starts[first]),
        "ends": pa.ListArray.from_arrays(offsets, tokens.ends[last]),
    }


def span_labels(tokens: Tokens, starts: pa.ListArray, ends: pa.ListArray) -> NDArray[np.uint8]:
    """The label of each token, given each text's names."""
    texts = pc.list_parent_indices(starts).to_numpy()
    first, stop = tokens.covering(texts, starts.flatten().to_numpy(), ends.flatten().to_numpy())
    labels = _within(first, stop, len(tokens.ids)) * np.uint8(CONTINUES)
    labels[first[stop > first]] = BEGINS
    return labels


def _within(first: NDArray[np.int64], stop: NDArray[np.int64], size: int) -> NDArray[np.bool_]:
    """Which of so many tokens lie in any range `first:stop`."""
    steps = np.bincount(first, minlength=size + 1) - np.bincount(stop, minlength=size + 1)
    return np.cumsum(steps[:-1]) > 0
