"""Vectors as word2vec text, and in the layout of Hennig and Wilson's released model."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpe_spark.ask.model import Model
from dpe_spark.ask.spreadsheet import as_csv

_ROWS_AT_ONCE = 4096


def as_lists(vectors: NDArray[np.float32]) -> pa.FixedSizeListArray:
    return pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])


def distinct_keys(terms: list[str]) -> list[str]:
    """Terms without white space. Where two would be alike, the later gets `#` and its id."""
    keys: dict[str, None] = {}
    for term_id, term in enumerate(terms):
        key = "_".join(term.split())
        while not key or key in keys:
            key += f"#{term_id}"
        keys[key] = None
    return list(keys)


def write_word2vec(model: Model, folder: Path) -> None:
    """A file for each period, commonest term first, as gensim's `restrict_vocab` expects."""
    keys = pa.array(distinct_keys(model.terms))
    for period, label in enumerate(model.periods):
        term_ids, vectors = model.vectors.stored(period)
        order = np.argsort(-model.uses[term_ids, period], kind="stable")
        with (folder / f"{label}.txt").open("w", encoding="utf-8", newline="\n") as file:
            print(*vectors.shape, file=file)
            for rows in np.split(order, range(_ROWS_AT_ONCE, len(order), _ROWS_AT_ONCE)):
                numbers = pc.binary_join(as_lists(vectors[rows]).cast(pa.list_(pa.string())), " ")
                lines = pc.binary_join_element_wise(keys.take(term_ids[rows]), numbers, " ")
                print(*lines.to_pylist(), sep="\n", file=file)


def write_factors(model: Model, folder: Path) -> None:
    """The layout has a row for every term, so `counts.csv` tells an absent term's zeros apart."""
    keys = distinct_keys(model.terms)
    totals = zip(keys, model.uses.sum(axis=1), strict=True)
    vocabulary = "".join(f"{key}\t{count}\n" for key, count in totals)
    (folder / "vocab.tsv").write_text(vocabulary, "utf-8", newline="")
    # `row` is the key to join on, since a term such as `-` is escaped for spreadsheets.
    counts = pa.table([np.arange(len(keys)), keys, *model.uses.T], ["row", "term", *model.periods])
    (folder / "counts.csv").write_text(as_csv(counts), "utf-8", newline="")
    for period in range(len(model.periods)):
        term_ids, vectors = model.vectors.stored(period)
        factors = np.zeros((len(keys), vectors.shape[1]), np.float32)
        factors[term_ids] = vectors
        for name, factor in zip("uv", np.hsplit(factors, 2), strict=True):
            np.savez(folder / f"{name}{period:02}.npz", data=factor)
