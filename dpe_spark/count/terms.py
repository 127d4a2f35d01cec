"""Turn articles into terms: lower-cased tokens, with each linked mention as one term."""

from dataclasses import dataclass

import numba
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpe_spark.count.spans import unpack_spans
from dpe_spark.count.tables import UNKNOWN
from dpe_spark.text.tokens import tokenise

# A person's key is this and their id. No token holds a space, so no word shares the key.
PERSON_PREFIX = " "


@dataclass(frozen=True)
class Terms:
    """A batch of articles as one run of terms. Article `i` owns `offsets[i]:offsets[i + 1]`."""

    keys: pa.Array
    ids: NDArray[np.int32]
    """Each term's place in `keys`. An omitted token keeps its place, as UNKNOWN."""
    offsets: NDArray[np.int64]


def article_terms(articles: pa.RecordBatch) -> Terms:
    """`spans` lists each article's values from `read_spans`."""
    tokens, spans = tokenise(articles["text"]), unpack_spans(articles["spans"])
    covered = tokens.covering(*(spans[column].to_numpy() for column in ("row", "start", "end")))
    people = spans["person_id"].dictionary_encode()
    replacements = pc.add(people.indices, len(tokens.words)).fill_null(UNKNOWN).to_numpy()
    ids, offsets = _replace(tokens.ids, tokens.offsets, *covered, replacements)
    person_keys = pc.binary_join_element_wise(PERSON_PREFIX, people.dictionary, "")
    return Terms(pa.concat_arrays([tokens.terms, person_keys]), ids, offsets)


@numba.njit(cache=True)
def _replace(
    token_ids: NDArray[np.int32],
    token_offsets: NDArray[np.int64],
    first: NDArray[np.int64],
    stop: NDArray[np.int64],
    replacements: NDArray[np.int64],
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    ids, absorbed = token_ids.copy(), np.zeros(len(token_ids), np.bool_)
    for span, replacement in enumerate(replacements):
        ids[first[span] : stop[span]] = replacement
        absorbed[first[span] + 1 : stop[span]] = replacement != UNKNOWN
    offsets, kept = np.zeros_like(token_offsets), 0
    for article in range(len(offsets) - 1):
        for token in range(token_offsets[article], token_offsets[article + 1]):
            ids[kept] = ids[token]
            kept += not absorbed[token]
        offsets[article + 1] = kept
    return ids[:kept], offsets
