"""A trained tagger, and the file that holds it."""

import io
import zipfile
import zlib
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpe_spark.errors import InputError
from dpe_spark.lake.addresses import open_address
from dpe_spark.tag.fast.layout import lay_out
from dpe_spark.tag.fast.lexicon import Lexicon
from dpe_spark.tag.fast.network import BEGINS_NAME, IS_NAME, ONE, Network
from dpe_spark.tag.names import BEGINS, CONTINUES, OUTSIDE
from dpe_spark.text.tokens import Tokens

# Raise it whenever the lexicon, the layout or the network would read old weights differently.
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Verdicts:
    labels: NDArray[np.uint8]
    """For every token."""
    candidates: NDArray[np.int64]
    runs: NDArray[np.int32]
    """Equal for candidates that touch."""
    log_odds: NDArray[np.float64]
    """That each candidate is part of a name."""


@dataclass(frozen=True)
class Tagger:
    lexicon: Lexicon
    network: Network

    def judge(self, tokens: Tokens) -> Verdicts:
        words = self.lexicon.describe(tokens.words)
        layout = lay_out(words, tokens.ids, tokens.gaps, tokens.offsets)
        scores = self.network.scores(words, layout)
        places = np.where(scores[:, BEGINS_NAME] > 0, BEGINS, CONTINUES)
        labels = np.zeros(len(tokens.ids), np.uint8)
        labels[layout.tokens] = np.where(scores[:, IS_NAME] > 0, places, OUTSIDE)
        return Verdicts(labels, layout.tokens, layout.runs, scores[:, IS_NAME] / ONE)

    def to_bytes(self) -> bytes:
        """A NumPy `.npz` archive of plain arrays."""
        file = io.BytesIO()
        np.savez_compressed(
            file,
            allow_pickle=False,
            version=np.array(FORMAT_VERSION),
            piece_spellings=_packed(self.lexicon.pieces),
            never_names=_packed(self.lexicon.never_names),
            **self.network.parameters,
        )
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        try:
            arrays = dict(np.lib.npyio.NpzFile(io.BytesIO(content)))
            version = int(arrays.pop("version"))
            pieces, never_names = arrays.pop("piece_spellings"), arrays.pop("never_names")
        except (zipfile.BadZipFile, zlib.error, KeyError, ValueError):
            raise InputError("tagging.weights is not a file that `dpe distil` wrote.") from None
        if version != FORMAT_VERSION:
            raise InputError(
                f"tagging.weights is in format {version}, and this version reads "
                f"{FORMAT_VERSION}. Run `dpe distil` again."
            )
        return cls(Lexicon(_unpacked(pieces), _unpacked(never_names)), Network(arrays))


def read_weights(address: str | None) -> bytes:
    """The file at a path or object-store address, or else the one that ships."""
    if address is None:
        return files(__package__).joinpath("english.npz").read_bytes()
    try:
        filesystem, path = open_address(address)
        with filesystem.open_input_file(path) as file:
            return file.read()
    except (OSError, pa.ArrowInvalid) as error:
        raise InputError(f"Cannot read tagging.weights {address}: {error}") from None


@lru_cache(maxsize=2)
def load_tagger(weights: bytes | None = None) -> Tagger:
    return Tagger.from_bytes(read_weights(None) if weights is None else weights)


def _packed(words: pa.Array) -> NDArray[np.uint8]:
    return np.frombuffer("".join(f"{word}\n" for word in words.to_pylist()).encode(), np.uint8)


def _unpacked(data: NDArray[np.uint8]) -> pa.Array:
    return pa.array(data.tobytes().decode().split("\n")[:-1], pa.string())
