"""Vary the teacher's examples, so that the student learns what a name looks like in any text."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpe_spark.grouping import run_starts
from dpe_spark.tag.fast.lexicon import NEVER_A_NAME, Lexicon
from dpe_spark.tag.names import CONTINUES, OUTSIDE
from dpe_spark.text.sentences import sentence_starts
from dpe_spark.text.tokens import LINE_BREAK, Tokens

_GIVEN_NAME, _SURNAME, _OTHER_NAME = 1, 2, 3
# Shares of a text's distinct words, by their role.
_SWAPPED = {_GIVEN_NAME: 0.5, _SURNAME: 0.5, _OTHER_NAME: 0.2}
# For each real name, how many stand-ins are that name, and how many are invented.
_REAL_COPIES, _INVENTED_COPIES = 4, 4
# Shares of sentences.
_UPPER_CASE, _TITLE_CASE = 0.015, 0.01
# The share of texts that are cut up, and of their sentences that then start an excerpt.
_EXCERPTED, _CUTS = 0.3, 0.5
_TOKENS_PER_BATCH = 6000


@dataclass(frozen=True)
class Batch:
    ids: NDArray[np.int32]
    gaps: NDArray[np.uint8]
    offsets: NDArray[np.int64]
    labels: NDArray[np.uint8]


class Examples:
    """Labelled tokens, dealt out differently in each epoch. Batches' ids count in `words`."""

    def __init__(
        self,
        tokens: Tokens,
        labels: NDArray[np.uint8],
        lexicon: Lexicon,
        random: np.random.Generator,
    ) -> None:
        self._tokens, self._labels, self._random = tokens, labels, random
        begins = sentence_starts(tokens)
        self._sentences = np.flatnonzero(begins)
        self._owners = np.repeat(np.arange(len(tokens.offsets) - 1), np.diff(tokens.offsets))

        ordinary = lexicon.describe(tokens.words).kinds[tokens.ids] & NEVER_A_NAME > 0
        proper = tokens.matching(r"^\p{Lu}\p{Ll}\p{L}") & ~ordinary
        is_last = np.append(labels[1:] != CONTINUES, True)
        roles = np.where(is_last, _SURNAME, _GIVEN_NAME)
        roles = np.where(labels == OUTSIDE, _OTHER_NAME * ~begins, roles) * proper
        self._holders = {role: np.flatnonzero(roles == role) for role in _SWAPPED}

        words, self._pools = tokens.words, {}
        for role, holders in self._holders.items():
            real = np.unique(tokens.ids[holders])
            invented = _spliced(words.take(real).to_pylist(), random)
            numbers = len(words) + np.arange(len(invented))
            self._pools[role] = np.append(np.repeat(real, _REAL_COPIES), numbers)
            words = pa.concat_arrays([words, pa.array(invented, words.type)])
        self._spellings = len(words)
        cases = [words, pc.utf8_upper(words), pc.utf8_capitalize(words)]
        self.words = lexicon.describe(pa.concat_arrays(cases))

    def epoch(self) -> Iterator[Batch]:
        ids, bounds = self._recased(self._swapped()), self._excerpts()
        gaps = self._tokens.gaps.copy()
        gaps[bounds[:-1]] = LINE_BREAK
        order = self._random.permutation(len(bounds) - 1)
        batch_of = np.cumsum(np.diff(bounds)[order]) // _TOKENS_PER_BATCH
        for chosen in np.split(order, run_starts(batch_of)[1:]):
            sizes = bounds[chosen + 1] - bounds[chosen]
            offsets = np.append(0, np.cumsum(sizes))
            taken = np.repeat(bounds[chosen] - offsets[:-1], sizes) + np.arange(offsets[-1])
            yield Batch(ids[taken], gaps[taken], offsets, self._labels[taken])

    def _swapped(self) -> NDArray[np.int32]:
        """Swap names for others of their role, alike throughout a text. Rare ones come as often."""
        ids = self._tokens.ids.copy()
        for role, holders in self._holders.items():
            uses, use_of = np.unique(
                self._owners[holders] << 32 | ids[holders], return_inverse=True
            )
            is_swapped = self._random.random(len(uses)) < _SWAPPED[role]
            stand_ins = self._random.choice(self._pools[role], len(uses))
            ids[holders] = np.where(is_swapped[use_of], stand_ins[use_of], ids[holders])
        return ids

    def _recased(self, ids: NDArray[np.int32]) -> NDArray[np.int32]:
        """Set some sentences as headlines."""
        shares = [1 - _UPPER_CASE - _TITLE_CASE, _UPPER_CASE, _TITLE_CASE]
        cases = self._random.choice(np.arange(3, dtype=np.int32), len(self._sentences), p=shares)
        sizes = np.diff(self._sentences, append=len(ids))
        return ids + np.repeat(cases, sizes) * self._spellings

    def _excerpts(self) -> NDArray[np.int64]:
        is_excerpted = self._random.random(len(self._tokens.offsets)) < _EXCERPTED
        is_cut = is_excerpted[self._owners[self._sentences]]
        is_cut &= self._random.random(len(is_cut)) < _CUTS
        return np.union1d(self._tokens.offsets, self._sentences[is_cut])


def _spliced(words: list[str], random: np.random.Generator) -> list[str]:
    """One word's beginning with another's end. Real names alone would be learnt by heart."""
    heads, tails = random.integers(len(words) or 1, size=(2, _INVENTED_COPIES * len(words)))
    return [
        words[head][: len(words[head]) // 2 + 1] + words[tail][len(words[tail]) // 2 :]
        for head, tail in zip(heads, tails, strict=True)
    ]
