"""The one tokeniser, shared by every tagger, the linker and the counts.

A token is a run of letters and digits, or any other single character that is not white space.
A word keeps an inner apostrophe (O'Neill, don't) and a number an inner point or comma, but a
possessive 's is a token of its own. Combining marks stay with the token before them.
"""

import unicodedata
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numba
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpe_spark.lake.packing import pack, unpack
from dpe_spark.text.hashing import hash_run

# Part of every tagger's fingerprint: raise it whenever the rules change.
TOKENISER_VERSION = 1

# What comes between a token and the one before. A text starts as if after a line break.
JOINED, SPACE, LINE_BREAK = 0, 1, 2

_LETTER, _DIGIT, _MARK, _APOSTROPHE, _SEPARATOR, _SYMBOL, _BLANK, _NEWLINE = range(8)


@dataclass(frozen=True)
class Tokens:
    """A batch of texts as one run of tokens. Text `i` owns `offsets[i]:offsets[i + 1]`."""

    words: pa.Array
    """The batch's distinct tokens, as written."""
    ids: NDArray[np.int32]
    """Each token's place in `words`."""
    starts: NDArray[np.int32]
    """Python offsets into the token's own text."""
    ends: NDArray[np.int32]
    gaps: NDArray[np.uint8]
    """JOINED, SPACE or LINE_BREAK."""
    offsets: NDArray[np.int64]
    data: NDArray[np.uint8]
    """The texts in UTF-8."""
    first_bytes: NDArray[np.int64]
    """Where each token begins in `data`."""

    @cached_property
    def terms(self) -> pa.Array:
        """`words` as they are counted: lower case, composed, with straight apostrophes."""
        straight = pc.replace_substring(self.words, "’", "'")
        return pc.utf8_normalize(pc.utf8_lower(straight), "NFC")

    def matching(self, pattern: str, places: NDArray[np.int64] | None = None) -> NDArray[np.bool_]:
        """Which tokens, of all or of those at `places`, the RE2 pattern is found in."""
        return words_matching(self.words, pattern)[self.ids if places is None else self.ids[places]]

    def text(self, first: NDArray[np.int64], stop: NDArray[np.int64]) -> pa.Array:
        """Each range of tokens `first:stop` as written. The ranges rise, and do not overlap."""
        last_sizes = pc.binary_length(self.words).to_numpy()[self.ids[stop - 1]]
        edges = np.stack([self.first_bytes[first], self.first_bytes[stop - 1] + last_sizes], axis=1)
        # Every other value is what lies between two ranges.
        pieces = pack(self.data, np.append(0, edges))
        return pieces.take(np.arange(1, len(pieces), 2)).cast(pa.string())

    def covering(
        self, texts: NDArray[np.integer], starts: NDArray[np.integer], ends: NDArray[np.integer]
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The tokens `first:stop` that overlap each span of characters in the numbered texts."""
        return _covering(self.starts, self.ends, self.offsets, texts, starts, ends)


def tokenise(texts: pa.Array) -> Tokens:
    """Tokenise an array of strings that holds no nulls."""
    data, bounds = unpack(texts, np.uint8)
    hashes, first_bytes, starts, ends, gaps, offsets = _scan(data, bounds, _character_classes())
    # Arrow numbers 64-bit hashes several times as fast as strings.
    ids = pa.array(hashes).dictionary_encode().indices.to_numpy()
    cuts, spelling = _spell_out(data, ids, first_bytes, starts, ends)
    words = pa.StringArray.from_buffers(len(cuts) - 1, pa.py_buffer(cuts), pa.py_buffer(spelling))
    return Tokens(words, ids, starts, ends, gaps, offsets, data, first_bytes)


def words_matching(words: pa.Array, pattern: str) -> NDArray[np.bool_]:
    """Which words the RE2 pattern is found in."""
    return np.asarray(pc.match_substring_regex(words, pattern))


@cache
def _character_classes() -> NDArray[np.uint8]:
    characters = np.arange(0x110000, dtype=np.uint32).view("U1")
    classes = np.full(len(characters), _SYMBOL, np.uint8)
    classes[np.strings.isalnum(characters)] = _LETTER
    classes[np.strings.isdecimal(characters)] = _DIGIT
    categories = np.array([unicodedata.category(chr(code)) for code in range(0x10000)])
    classes[:0x10000][np.isin(categories, ["Mn", "Mc", "Me"])] = _MARK
    classes[:0x10000][np.isin(categories, ["Cc", "Cf", "Zs"])] = _BLANK
    for members, kind in [
        ("\u00ad\u200c\u200d", _MARK),  # the soft hyphen and joiners sit inside words
        ("'’", _APOSTROPHE),
        (".,", _SEPARATOR),
        ("\n\r\v\f\x85\u2028\u2029", _NEWLINE),
    ]:
        classes[list(map(ord, members))] = kind
    return classes


@numba.njit(cache=True, inline="always")
def _width(lead: int) -> int:
    """The bytes in a UTF-8 character that begins with this one."""
    return 1 if lead < 0x80 else 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4


@numba.njit(cache=True, inline="always")
def _peek(
    data: NDArray[np.uint8], at: int, stop: int, classes: NDArray[np.uint8]
) -> tuple[int, int]:
    """The class of the UTF-8 character at a byte, and the byte after it."""
    if at >= stop:
        return _BLANK, at
    code = int(data[numba.uint64(at)])
    if code < 0x80:
        return classes[numba.uint64(code)], at + 1
    width = _width(code)
    code &= 0x7F >> width
    for byte in range(at + 1, at + width):
        code = code << 6 | data[byte] & 0x3F
    return classes[code], at + width


@numba.njit(cache=True, inline="always")
def _is_possessive(data: NDArray[np.uint8], at: int, stop: int, classes: NDArray[np.uint8]) -> bool:
    """Whether what follows an apostrophe is a lone s."""
    return at < stop and data[at] | 0x20 == 0x73 and _peek(data, at + 1, stop, classes)[0] > _MARK


@numba.njit(cache=True, nogil=True)
def _scan(
    data: NDArray[np.uint8], bounds: NDArray[np.int64], classes: NDArray[np.uint8]
) -> tuple[NDArray[Any], ...]:
    # Sized for a token per byte; pages that are never touched cost nothing.
    size = len(data)
    hashes, first_bytes = np.empty(size, np.uint64), np.empty(size, np.int64)
    starts, ends, gaps = (
        np.empty(size, np.int32),
        np.empty(size, np.int32),
        np.empty(size, np.uint8),
    )
    offsets = np.zeros(len(bounds), np.int64)
    count = 0
    for text in range(len(bounds) - 1):
        at, stop, character, gap = bounds[text], bounds[text + 1], 0, LINE_BREAK
        while at < stop:
            first = at
            kind, at = _peek(data, at, stop, classes)
            character += 1
            if kind >= _BLANK:
                gap = max(gap, SPACE if kind == _BLANK else LINE_BREAK)
                continue
            starts[count], gaps[count], gap = character - 1, gap, JOINED
            if kind == _APOSTROPHE and _is_possessive(data, at, stop, classes):
                at, character = at + 1, character + 1
            while True:
                following, after = _peek(data, at, stop, classes)
                if kind <= _DIGIT and following <= _DIGIT:
                    kind = following
                elif kind == _LETTER and following == _APOSTROPHE:
                    resumes = _peek(data, after, stop, classes)[0] == _LETTER
                    if not resumes or _is_possessive(data, after, stop, classes):
                        break
                elif kind == _DIGIT and following == _SEPARATOR:
                    if _peek(data, after, stop, classes)[0] != _DIGIT:
                        break
                elif following != _MARK:
                    break
                at, character = after, character + 1
            hashes[count] = hash_run(data, first, at)
            first_bytes[count], ends[count] = first, character
            count += 1
        offsets[text + 1] = count
    return hashes[:count], first_bytes[:count], starts[:count], ends[:count], gaps[:count], offsets


@numba.njit(cache=True, nogil=True)
def _spell_out(
    data: NDArray[np.uint8],
    ids: NDArray[np.int32],
    first_bytes: NDArray[np.int64],
    starts: NDArray[np.int32],
    ends: NDArray[np.int32],
) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """The offsets and bytes of the words, which `ids` numbers in order of first use."""
    cuts, spelling = np.zeros(len(ids) + 1, np.int32), np.empty(len(data), np.uint8)
    words = 0
    for token, word in enumerate(ids):
        if word == words:
            first = at = first_bytes[token]
            for _ in range(starts[token], ends[token]):
                at += _width(data[at])
            words += 1
            cuts[words] = cuts[word] + at - first
            spelling[cuts[word] : cuts[words]] = data[first:at]
    return cuts[: words + 1].copy(), spelling[: cuts[words]].copy()


@numba.njit(cache=True)
def _covering(
    token_starts: NDArray[np.int32],
    token_ends: NDArray[np.int32],
    offsets: NDArray[np.int64],
    texts: NDArray[np.integer],
    starts: NDArray[np.integer],
    ends: NDArray[np.integer],
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    first, stop = np.empty(len(texts), np.int64), np.empty(len(texts), np.int64)
    for span, text in enumerate(texts):
        low, high = offsets[text], offsets[text + 1]
        first[span] = low + np.searchsorted(token_ends[low:high], starts[span], side="right")
        stop[span] = low + np.searchsorted(token_starts[low:high], ends[span])
    return first, stop
