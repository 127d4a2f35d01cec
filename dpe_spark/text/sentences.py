"""Where sentences begin."""

import numpy as np
from numpy.typing import NDArray

from dpe_spark.text.tokens import JOINED, LINE_BREAK, SPACE, Tokens, words_matching

_ABBREVIATION = (
    r"^(\p{Lu}\p{M}*|Mrs?|Ms|Dr|Prof|St|Sen|Reps?|Gov|Gen|Lt|Col|Sgt|Capt|Adm|Rev|Jr|Sr|vs?)$"
)


def sentence_starts(tokens: Tokens) -> NDArray[np.bool_]:
    """Which tokens begin a sentence. The first of every text and line does."""
    begins = tokens.gaps == LINE_BREAK
    stops = np.flatnonzero(tokens.matching(r"^[.!?…]$")[:-1])
    opens_text = np.isin(stops, tokens.offsets)
    stops = stops[opens_text | ~tokens.matching(_ABBREVIATION, stops - 1)]
    following = stops + 1
    is_closing_mark = words_matching(tokens.words, r"""^["'’”»)\]]$""")
    for _ in range(2):
        closes = is_closing_mark[tokens.ids[following]] & (tokens.gaps[following] == JOINED)
        following = np.minimum(following + closes, len(begins) - 1)
    opens = (tokens.gaps[following] == SPACE) & ~tokens.matching(r"^\p{Ll}", following)
    begins[following[opens]] = True
    return begins
