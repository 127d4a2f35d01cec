"""Describe each distinct word: its kind, its word pieces and hashes of its spelling."""

from dataclasses import dataclass
from functools import cached_property

import numba
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpe_spark.lake.packing import unpack

# A word's kind is a set of these bits.
CAPITALISED, LOWER_CASE, SHORT, INITIAL, HYPHEN, POINT, NEVER_A_NAME = (1 << n for n in range(7))

ABSENT = -1
HASH_ROWS = 1 << 16
_MOST_PIECES = 6
_LONGEST_PIECE = 24
_LONGEST_PARTICLE = 5
_PLAIN_MARKS = {"‘": "'", "’": "'", "`": "'", "“": '"', "”": '"', "‐": "-", "‑": "-", "\u00ad": ""}
# FNV-1a. Where a hash starts keeps one kind of feature apart from another.
_PRIME = np.uint64(0x100000001B3)
_OPENING, _CONTINUING, _SUFFIX, _PREFIX, _SHAPE = np.uint64(0xCBF29CE484222325) + np.arange(
    0, 5 << 32, 1 << 32, dtype=np.uint64
)

PieceNumbers = dict[np.uint64, np.int32]
Bytes = NDArray[np.uint8]


@dataclass(frozen=True)
class Words:
    """A row for each distinct word."""

    kinds: NDArray[np.uint8]
    terms: NDArray[np.int32]
    """Equal for words that differ only in case or Unicode form."""
    pieces: NDArray[np.int32]
    """Its word pieces, filled up with ABSENT."""
    lower_piece: NDArray[np.int32]
    """The piece that spells the whole word in lower case. Ordinary words have one."""
    hashes: NDArray[np.int32]
    """Of its shape, then of its endings, its beginning and the whole of it."""


@dataclass(frozen=True)
class Lexicon:
    pieces: pa.Array
    """The teacher's word pieces. One that continues a word starts with ##."""
    never_names: pa.Array
    """Common words that the teacher never took for names, as `headwords` spells them."""

    def describe(self, words: pa.Array) -> Words:
        written = _plain(words)
        lower = pc.utf8_lower(written)
        is_capitalised = pc.not_equal(written, lower)
        is_upper, length = pc.utf8_is_upper(written), pc.utf8_length(written)
        headwords = _headwords(written, lower)
        kinds = _bits(
            is_capitalised,
            pc.utf8_is_lower(written),
            pc.less_equal(length, _LONGEST_PARTICLE),
            pc.and_(is_upper, pc.equal(length, 1)),
            pc.equal(written, "-"),
            pc.equal(written, "."),
            pc.is_in(headwords, self.never_names),
        )
        shapes = _bits(
            is_capitalised,
            is_upper,
            pc.utf8_is_title(written),
            pc.utf8_is_alpha(written),
            pc.utf8_is_digit(written),
            pc.string_is_ascii(written),
        ) + (np.minimum(length.to_numpy(), 5) << 8)

        # CLINTON is read as Clinton, but NATO, which the teacher knows, as it stands.
        is_shouted = pc.and_(is_upper, self._whole_piece(written) == ABSENT)
        spelt = pc.if_else(is_shouted, headwords, written) if self._is_cased else lower
        return Words(
            kinds=kinds,
            terms=lower.dictionary_encode().indices.to_numpy(),
            pieces=_split(*unpack(spelt, np.uint8), self._numbers),
            lower_piece=self._whole_piece(lower),
            hashes=_hashes(*unpack(lower, np.uint8), shapes),
        )

    def _whole_piece(self, words: pa.Array) -> NDArray[np.int32]:
        return _look_up(*unpack(words, np.uint8), self._numbers)

    @cached_property
    def _numbers(self) -> PieceNumbers:
        return _number(*unpack(self.pieces, np.uint8))

    @cached_property
    def _is_cased(self) -> bool:
        return pc.any(pc.ascii_is_title(self.pieces)).as_py()


def headwords(words: pa.Array) -> pa.Array:
    """`THE` and `The` give `The`, and `the` stays."""
    written = _plain(words)
    return _headwords(written, pc.utf8_lower(written))


def _headwords(written: pa.Array, lower: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(written, lower), lower, pc.utf8_title(lower))


def _plain(words: pa.Array) -> pa.Array:
    unusual = pc.invert(pc.string_is_ascii(words))
    unusual = pc.or_(unusual, pc.equal(words, "`"))
    plain = pc.utf8_normalize(words.filter(unusual), "NFC")
    for mark, replacement in _PLAIN_MARKS.items():
        plain = pc.replace_substring(plain, mark, replacement)
    return pc.replace_with_mask(words, unusual, plain)


def _bits(*columns: pa.BooleanArray) -> NDArray[np.uint8]:
    bits = np.zeros(len(columns[0]), np.uint8)
    for place, column in enumerate(columns):
        bits |= column.to_numpy(zero_copy_only=False).view(np.uint8) << place
    return bits


@numba.njit(cache=True, inline="always")
def _hash(state: np.uint64, data: Bytes, start: int, stop: int) -> np.uint64:
    for at in range(start, stop):
        state = (state ^ data[at]) * _PRIME
    return state


@numba.njit(cache=True)
def _number(data: Bytes, offsets: NDArray[np.int64]) -> PieceNumbers:
    numbers = {}
    for piece in range(len(offsets) - 1):
        start, stop = offsets[piece], offsets[piece + 1]
        if stop - start > 2 and data[start] == data[start + 1] == ord("#"):
            numbers[_hash(_CONTINUING, data, start + 2, stop)] = np.int32(piece)
        else:
            numbers[_hash(_OPENING, data, start, stop)] = np.int32(piece)
    return numbers


@numba.njit(cache=True)
def _look_up(data: Bytes, offsets: NDArray[np.int64], numbers: PieceNumbers) -> NDArray[np.int32]:
    found = np.empty(len(offsets) - 1, np.int32)
    for word in range(len(found)):
        key = _hash(_OPENING, data, offsets[word], offsets[word + 1])
        found[word] = numbers.get(key, np.int32(ABSENT))
    return found


@numba.njit(cache=True)
def _split(data: Bytes, offsets: NDArray[np.int64], numbers: PieceNumbers) -> NDArray[np.int32]:
    """WordPiece: the longest piece that fits, again and again. Unknown letters are skipped."""
    pieces = np.full((len(offsets) - 1, _MOST_PIECES), ABSENT, np.int32)
    keys = np.empty(_LONGEST_PIECE, np.uint64)
    for word in range(len(pieces)):
        at, stop, count, opening = offsets[word], offsets[word + 1], 0, True
        while at < stop and count < _MOST_PIECES:
            is_apostrophe = data[at] == ord("'")
            key = _OPENING if opening or is_apostrophe else _CONTINUING
            size = min(stop - at, _LONGEST_PIECE)
            for extra in range(size):
                key = keys[extra] = _hash(key, data, at + extra, at + extra + 1)
            while size and keys[size - 1] not in numbers:
                size -= 1
            if size:
                pieces[word, count] = numbers[keys[size - 1]]
                count += 1
            at, opening = at + max(size, 1), is_apostrophe
    return pieces


@numba.njit(cache=True)
def _hashes(
    data: Bytes, offsets: NDArray[np.int64], shapes: NDArray[np.int32]
) -> NDArray[np.int32]:
    rows = np.empty((len(shapes), 6), np.int32)
    for word in range(len(shapes)):
        start, stop = offsets[word], offsets[word + 1]
        keys = (
            _SHAPE ^ np.uint64(shapes[word]),
            _hash(_SUFFIX, data, max(start, stop - 2), stop),
            _hash(_SUFFIX, data, max(start, stop - 3), stop),
            _hash(_SUFFIX, data, max(start, stop - 4), stop),
            _hash(_PREFIX, data, start, min(stop, start + 3)),
            _hash(_OPENING, data, start, stop),
        )
        for place, key in enumerate(keys):
            mixed = (key * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)
            rows[word, place] = mixed % np.uint64(HASH_ROWS)
    return rows
