"""Cut texts into passages that a transformer reads whole, and spell them as Spark NLP needs."""

import re

import numba
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpe_spark.grouping import owners
from dpe_spark.text.sentences import sentence_starts
from dpe_spark.text.tokens import Tokens

PASSAGES = pa.schema({"text_hash": pa.string(), "offset": pa.int32(), "passage": pa.string()})

# BERT silently drops what follows its 510th word piece, and no piece is shorter than a byte.
_MOST_BYTES = 500
_ASCII_MARKS = str.maketrans("‘’‚“”„«»‐‑–—−…", '\'\'\'"""""-----.')
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u200b\u200e\u200f\u2060\ufeff]")
# Java counts these as two characters, which would shift every later offset.
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def cut_passages(tokens: Tokens) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Token ranges `first:stop` that cover every text, with as many whole sentences as fit."""
    sizes = pc.binary_length(tokens.words).to_numpy()[tokens.ids]
    first = np.flatnonzero(_passage_starts(sizes, sentence_starts(tokens), tokens.offsets))
    return first, np.append(first[1:], len(sizes))[: len(first)]


def passage_rows(
    texts: pa.RecordBatch, tokens: Tokens, first: NDArray[np.int64], stop: NDArray[np.int64]
) -> pa.RecordBatch:
    """Rows of `PASSAGES`, from a batch with `text_hash` and `text` and some of its token ranges."""
    rows = owners(tokens.offsets, first)
    starts, ends = tokens.starts[first], tokens.ends[stop - 1]
    whole = texts["text"].to_pylist()
    passages = [
        _plain(whole[row][start:end]) for row, start, end in zip(rows, starts, ends, strict=True)
    ]
    return pa.record_batch([texts["text_hash"].take(rows), starts, passages], schema=PASSAGES)


def _plain(passage: str) -> str:
    """Swap, one for one, the characters that Spark NLP would not split at or would miscount."""
    return _ASTRAL.sub("*", _BLANKS.sub(" ", passage.translate(_ASCII_MARKS)))


@numba.njit(cache=True)
def _passage_starts(
    sizes: NDArray[np.int32], begins_sentence: NDArray[np.bool_], offsets: NDArray[np.int64]
) -> NDArray[np.bool_]:
    starts = np.zeros(len(sizes), np.bool_)
    for text in range(len(offsets) - 1):
        first, stop = offsets[text], offsets[text + 1]
        while first < stop:
            starts[first] = True
            token, size, sentence = first + 1, sizes[first], first
            while token < stop:
                if begins_sentence[token]:
                    sentence = token
                size += sizes[token]
                if size > _MOST_BYTES:
                    break
                token += 1
            first = sentence if token < stop and sentence > first else token
    return starts
