"""`dpe distil`: have the transformer tag a sample of a lake, and train a tagger on it."""

import logging
import os
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.errors import InputError
from dpe_spark.lake.context import StepContext
from dpe_spark.lake.journal import Facts, Journal
from dpe_spark.lake.lock import writing
from dpe_spark.lake.store import Store
from dpe_spark.settings.choices import Choices, settings_from
from dpe_spark.tag.distil.teacher import tagged_sample, word_pieces
from dpe_spark.tag.distil.training import train_tagger
from dpe_spark.tag.fast import find_names
from dpe_spark.tag.labelled import LabelledName, LabelledText
from dpe_spark.tag.scoring import score_names
from dpe_spark.text.tokens import tokenise

log = logging.getLogger(__name__)

_FEWEST_NAMES = 200
_HELD_OUT_EVERY = 40


def distil(lake: str | Path, choices: Choices, out: Path, characters: int, epochs: int) -> Facts:
    """Write the tagger to `out`. The teacher's tags stay in the lake, so a rerun only trains."""
    if out.is_dir() or not os.access(out.parent, os.W_OK) or not out.parent.is_dir():
        raise InputError(f"Cannot write {out}. Give --out a file in a folder that exists.")
    if not Journal(Store(lake)).last_run():
        raise InputError(f"{lake} holds no articles yet. Run `dpe ingest` first.")
    with writing(lake) as store:
        journal = Journal(store)
        last = journal.runs[-1]
        settings = settings_from({"tagging": last.settings["tagging"]}, choices)
        teacher = settings.tagging.model_copy(update={"engine": "spark-nlp"})
        pieces = word_pieces(teacher)
        builds = {"ingest": last.builds["ingest"]}
        context = StepContext(store, journal, settings, builds, build="distil", key="distil")
        sample = tagged_sample(context, teacher, characters)

    names = len(pc.list_flatten(sample["starts"]))
    if names < _FEWEST_NAMES:
        raise InputError(
            f"{teacher.model} found {names:,} names in the sample, and training needs at least "
            f"{_FEWEST_NAMES}. Ingest more articles, or raise --characters."
        )
    is_held_out = np.arange(1, len(sample) + 1) % _HELD_OUT_EVERY == 0
    log.info(f"Training on {np.sum(~is_held_out):,} texts")
    weights = train_tagger(sample.filter(~is_held_out), pieces, epochs).to_bytes()
    out.write_bytes(weights)
    return {
        "texts": len(sample),
        "characters": pc.sum(pc.utf8_length(sample["text"])).as_py(),
        "names": names,
        "held_out_texts": int(is_held_out.sum()),
        "f1_against_teacher": _agreement(sample.filter(is_held_out), weights),
    }


def _agreement(tagged: pa.Table, weights: bytes) -> float | None:
    texts = [
        LabelledText(
            text=row["text"],
            people=tuple(
                LabelledName(start=start, end=end)
                for start, end in zip(row["starts"], row["ends"], strict=True)
            ),
        )
        for row in tagged.to_pylist()
    ]
    found = find_names(tokenise(tagged["text"].combine_chunks()), weights)
    score = score_names(texts, pa.table(found))
    return score.f1 if score.labelled else None
