"""Do cosines order pairs of words as people judged them?"""

import csv
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.stats import spearmanr

from dpe_spark.ask.model import Model
from dpe_spark.errors import InputError
from dpe_spark.evaluate.lineup import Lineup, vectors_of
from dpe_spark.ingest.small_files import text_of
from dpe_spark.lengths import unit_length

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_DELIMITERS = "\t;,| "
_FEWEST_PAIRS = 3


class Pair(NamedTuple):
    first: str
    second: str
    rating: float


def read_pairs(path: Path) -> list[Pair]:
    """Lines of two words and a rating. A title or header may stand above them."""
    with text_of(path) as text:
        numbered = enumerate(text.splitlines(), 1)
    lines = {n: line for n, line in numbered if re.search(r"\w", line) and line[0] != "#"}
    readings = ({n: _pair(line, d) for n, line in lines.items()} for d in _DELIMITERS)
    reading = max(readings, key=lambda pairs: sum(map(bool, pairs.values())))
    pairs = {number: pair for number, pair in reading.items() if pair}
    if not pairs:
        raise InputError(f"Cannot read {path}: no line holds two words and a rating.")
    first = min(pairs)
    if bad := [number for number, pair in reading.items() if not pair and number > first]:
        raise InputError(f"Cannot read {path}: line {bad[0]} is not two words and a rating.")
    return list(pairs.values())


def score_similarity(lineup: Lineup, pairs: Sequence[Pair], period: str | None = None) -> pa.Table:
    """All models are scored on the pairs that each of them has."""
    words = sorted({word for pair in pairs for word in pair[:2]})
    found = {model: _word_vectors(model, words, period) for model in lineup.models}
    shared = [p for p in pairs if all(p.first in own and p.second in own for own in found.values())]
    ratings = [pair.rating for pair in shared]
    if len(shared) < _FEWEST_PAIRS or len(set(ratings)) == 1:
        raise InputError(
            f"{len(shared)} of the {len(pairs)} pairs have vectors. A correlation needs "
            f"{_FEWEST_PAIRS}, and ratings that differ."
        )
    rows = [
        {
            "model": model.name,
            "pairs": len(shared),
            "coverage": len(shared) / len(pairs),
            "spearman": spearmanr([own[p.first] @ own[p.second] for p in shared], ratings)[0],
        }
        for model, own in found.items()
    ]
    return pa.Table.from_pylist(rows)


def _pair(line: str, delimiter: str) -> Pair | None:
    """The first two words, and the first number after them: sets add ids and parts of speech."""
    try:
        cells = [cell.strip().lower() for cell in next(csv.reader([line], delimiter=delimiter))]
    except csv.Error:
        return None
    words: list[str] = []
    for cell in filter(None, cells):
        if not _NUMBER.fullmatch(cell):
            words.append(cell)
        elif len(words) >= 2:
            return Pair(words[0], words[1], float(cell.replace(",", ".")))
    return None


def _word_vectors(
    model: Model, words: Sequence[str], label: str | None
) -> dict[str, NDArray[np.float32]]:
    """One period's, or the mean direction over the periods that use the word."""
    places = pc.index_in(pa.array(words), model.vocabulary["term"][model.people_count :])
    terms = {
        place + model.people_count: word
        for place, word in zip(places.to_pylist(), words, strict=True)
        if place is not None
    }
    periods = None if label is None else [model.period(label)]
    sums: dict[str, NDArray[np.float32]] = {}
    for (term, _), vector in vectors_of(model, terms, periods).items():
        sums[terms[term]] = sums.get(terms[term], 0) + vector
    return {word: unit_length(total) for word, total in sums.items()}
