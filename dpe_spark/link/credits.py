"""Find the credits that name a newspaper's own staff."""

import re

import numpy as np
from numpy.typing import NDArray

from dpe_spark.grouping import owners
from dpe_spark.text.tokens import Tokens

_CUE = r"^(?i:reporting|editing|writing|compiled|edited|contributed|photo|photograph|follow)$"
_ROLE = (
    r"(?i:(?:(?:additional|with) )?(?:reporting|editing|writing|compiled|edited|photo(?:graph)?)"
    r"(?: and \w+)?(?: by|:))"
)
# Names, places and the words that join a list of them. Anything else makes it a sentence of news.
_WORD = r"(?:[^\Wa-z][\w'’.-]*+|(?:and|in|at|of|from|the|for|newsroom|bureaus?|de|van|von|al)\b)"
_GAP = r"[\s,;/&-]"
_CREDIT = re.compile(
    rf"(?:^|[(\[])\W*+{_ROLE}(?:{_GAP}*+(?:{_ROLE}|{_WORD}))++{_GAP}*+(?:[)\]]\.?|\.?$)"
    r'|(?:^|(?<=["”] ))[^"“”]*'
    r"\bcontributed (?:reporting|to this (?:report|article|story))\b.{0,80}$"
    rf"|^\W*+Follow(?:{_GAP}++{_WORD})++ on Twitter\b.{{0,60}}$"
)
_LONGEST = 600


def find_credits(tokens: Tokens, sentences: NDArray[np.int64]) -> tuple[NDArray[np.int64], ...]:
    """The row, start and end of each credit. `sentences` holds the offsets between them."""
    cued = np.unique(owners(sentences, np.flatnonzero(tokens.matching(_CUE))))
    first, stop = sentences[cued], sentences[cued + 1]
    rows = owners(tokens.offsets, first)
    starts, texts = tokens.starts[first].tolist(), tokens.text(first, stop).to_pylist()
    found = [
        (row, start + credit.start(), start + credit.end())
        for row, start, text in zip(rows.tolist(), starts, texts, strict=True)
        if len(text) <= _LONGEST and (credit := _CREDIT.search(text))
    ]
    return tuple(np.array(found, np.int64).reshape(-1, 3).T)
