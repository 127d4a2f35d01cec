"""Look at the tokens around the tagger's names: titles, suffixes, and repeats that it missed."""

from dataclasses import dataclass

import numba
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpe_spark.link.columns import distinct, hashes
from dpe_spark.link.names import SUFFIXES, TITLES, block
from dpe_spark.text.folding import fold
from dpe_spark.text.hashing import MULTIPLIER
from dpe_spark.text.tokens import JOINED, LINE_BREAK, Tokens, words_matching

Places = NDArray[np.int64]
# The kinds of token, as bits.
_CAPITAL, _SHOUTED, _TITLE, _ABBREVIATED, _SUFFIX = (1 << bit for bit in range(5))
_STOP, _COMMA, _HYPHEN, _MONTH, _OWNS, _OPENER = (1 << bit for bit in range(5, 11))
_KINDS = {
    _SHOUTED: r"^\p{Lu}{2,}$",
    _TITLE: f"^({'|'.join(title.title() for title in TITLES)}|MRS?)$",
    _SUFFIX: f"^({'|'.join(f'{s.title()}|{s.upper()}' for s in SUFFIXES)})$",
    _STOP: r"^\.$",
    _COMMA: r"^,$",
    _HYPHEN: r"^[-‐‑]$",
    _MONTH: r"^(?i:january|march|april|may|june|july|august)$",
    _OWNS: r"^(['’]s|said|says|told|has)$",
    _OPENER: r"^(After|Although|And|As|But|For|If|Later|Now|Since|So|Then|When|While|With|Yet)$",
    # A stop after one of these is an abbreviation's; after any other title it ends a sentence.
    _ABBREVIATED: r"^(Mrs?|MRS?|Ms|Dr|Prof|Rev|Sen|Rep|Gov|Gen|Lt|Col|Sgt|Capt|Adm)$",
}
_ANY_KIND = f"^(?:{'|'.join(pattern[1:-1] for pattern in _KINDS.values())})$"


@dataclass(frozen=True)
class Spotted:
    """Names as tokens `first:stop`, in order. `lead` is the title's token, or else `first`."""

    lead: Places
    first: Places
    stop: Places
    tagged: NDArray[np.bool_]
    capitals: pa.Table
    """The rows of CAPITALS."""


def spot(tokens: Tokens, opens: NDArray[np.bool_], first: Places, stop: Places) -> Spotted:
    """Complete the tagged names `first:stop`. `opens` marks the tokens that begin a sentence."""
    kind_of_word = _kinds(tokens.words)
    capital_words = np.flatnonzero(kind_of_word & _CAPITAL)
    folded, folded_of_capital = distinct(_folded(tokens.words.take(capital_words)))
    folded_of_word = np.full(len(tokens.words), -1, np.int32)
    folded_of_word[capital_words] = folded_of_capital
    kinds, words = kind_of_word[tokens.ids], folded_of_word[tokens.ids]

    named, spans = _spot(kinds, words, len(folded), tokens.gaps, opens, tokens.offsets, first, stop)
    spans = spans[np.argsort(spans[:, 1])]
    capitals = _count_capitals(words, folded, named, opens)
    return Spotted(spans[:, 0], spans[:, 1], spans[:, 2], spans[:, 3] == 1, capitals)


def spelling(last: NDArray[np.uint64], before: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """One hash for two words in a row, from each one's own."""
    return last + before * MULTIPLIER


def _kinds(words: pa.Array) -> NDArray[np.int16]:
    kinds = words_matching(words, r"^\p{Lu}.").astype(np.int16) * np.int16(_CAPITAL)
    # Few words are of any other kind, so one search picks them out for the rest.
    places = np.flatnonzero(words_matching(words, _ANY_KIND))
    special = words.take(places)
    for kind, pattern in _KINDS.items():
        kinds[places[words_matching(special, pattern)]] |= kind
    return kinds


def _folded(words: pa.Array) -> pa.Array:
    """`fold`, which for most words is only lower case."""
    plain = pc.ascii_is_alpha(words)
    others = [fold(word) for word in words.filter(pc.invert(plain)).to_pylist()]
    return pc.replace_with_mask(pc.ascii_lower(words), pc.invert(plain), pa.array(others, "string"))


def _count_capitals(
    words: NDArray[np.int32],
    folded: list[str],
    named: NDArray[np.bool_],
    opens: NDArray[np.bool_],
) -> pa.Table:
    """How often each capitalised word, and each pair of them, is used outside any name."""
    word_hashes, blocks = hashes(folded), hashes(list(map(block, folded)))
    loose = np.flatnonzero((words >= 0) & ~named)
    singles = np.bincount(words[loose], minlength=len(word_hashes))
    second = loose[1:][(np.diff(loose) == 1) & ~opens[loose[1:]]]
    codes = words[second].astype(np.int64) << 32 | words[second - 1]
    pairs, counts = np.unique(codes, return_counts=True)
    last, before, used = pairs >> 32, pairs & 0xFFFFFFFF, singles > 0
    spelt = spelling(word_hashes[last], word_hashes[before])
    return pa.table(
        {
            "block": np.concatenate([blocks[used], blocks[last]]),
            "spelling": np.concatenate([word_hashes[used], spelt]),
            "uses": np.concatenate([singles[used], counts]),
        }
    )


@numba.njit(cache=True)
def _spot(
    kinds: NDArray[np.int16],
    words: NDArray[np.int32],
    word_count: int,
    gaps: NDArray[np.uint8],
    opens: NDArray[np.bool_],
    offsets: Places,
    first: Places,
    stop: Places,
) -> tuple[NDArray[np.bool_], Places]:
    """Which tokens are in names, and each name's lead, first, stop and whether it was tagged."""
    named = np.zeros(len(kinds), np.bool_)
    for span in range(len(first)):
        named[first[span] : stop[span]] = True
    # The last text to have each word in a name of several words.
    named_in = np.full(word_count, -1)
    spans = np.empty((len(kinds), 4), np.int64)
    count = span = 0
    for text in range(len(offsets) - 1):
        low, high, earlier = offsets[text], offsets[text + 1], count
        while span < len(first) and first[span] < high:
            spans[count, 1], spans[count, 2], spans[count, 3] = first[span], stop[span], 1
            for word in words[first[span] : stop[span]]:
                if word >= 0 and stop[span] - first[span] > 1:
                    named_in[word] = text
            count, span = count + 1, span + 1

        at = low
        while at < high:
            end = at
            while end < high and words[end] >= 0 and named_in[words[end]] == text:
                if named[end] or kinds[end] & (_TITLE | _SUFFIX) or (end > at and opens[end]):
                    break
                end += 1
            if end > at and _stands_alone(kinds, gaps, opens, named, at, end, high):
                spans[count, 1], spans[count, 2], spans[count, 3] = at, end, 0
                named[at:end] = True
                count += 1
            at = max(end, at + 1)

        for name in spans[earlier:count]:
            name[0] = _title_before(kinds, gaps, named, name[1], low)
            suffix = name[2] + (name[2] < high and kinds[name[2]] & _COMMA > 0)
            if suffix < high and kinds[suffix] & _SUFFIX and not (named[suffix] or opens[suffix]):
                name[2] = suffix + 1
    return named, spans[:count].copy()


@numba.njit(cache=True, inline="always")
def _stands_alone(
    kinds: NDArray[np.int16],
    gaps: NDArray[np.uint8],
    opens: NDArray[np.bool_],
    named: NDArray[np.bool_],
    first: int,
    stop: int,
    high: int,
) -> bool:
    """Whether words of a name are the name again, and not Trump Tower or the month of May."""
    before = 0 if opens[first] else kinds[first - 1]
    after = kinds[stop] if stop < high and not opens[stop] else 0
    if (not opens[first] and named[first - 1]) or (after and named[stop]):
        return False
    if kinds[first] & _MONTH and stop - first == 1:
        return bool(before & _TITLE or after & _OWNS)
    if kinds[first] & _SHOUTED:
        return bool((before | after) & _SHOUTED)
    if (before & _HYPHEN and gaps[first] == JOINED) or (after & _HYPHEN and gaps[stop] == JOINED):
        return False
    if after & _CAPITAL and not after & _SUFFIX:
        return False
    return bool(not before & _CAPITAL or before & (_TITLE | _OPENER) or stop - first > 1)


@numba.njit(cache=True, inline="always")
def _title_before(
    kinds: NDArray[np.int16],
    gaps: NDArray[np.uint8],
    named: NDArray[np.bool_],
    first: int,
    low: int,
) -> int:
    if gaps[first] == LINE_BREAK:
        return first
    title = first - 1
    if title > low and kinds[title] & _STOP and kinds[title - 1] & _ABBREVIATED:
        title -= 1
    return title if kinds[title] & _TITLE and not named[title] else first
