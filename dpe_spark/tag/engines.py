"""The tagging engines. Each turns a frame of `text_hash` and `text` into rows of `tags`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyspark.sql import DataFrame

from dpe_spark.lake.frames import map_batches
from dpe_spark.lake.journal import digest
from dpe_spark.settings.tag import Tagging
from dpe_spark.tag.model_files import model_identity
from dpe_spark.tag.names import BEGINS, CONTINUES, name_spans
from dpe_spark.tag.passages import PASSAGES, cut_passages, passage_rows
from dpe_spark.tag.tables import TAGS
from dpe_spark.text.tokens import TOKENISER_VERSION, Tokens, tokenise


@dataclass(frozen=True)
class Engine:
    tag: Callable[[DataFrame, Tagging], DataFrame]
    identity: Callable[[Tagging], object]
    """All that decides its answers."""
    characters_per_commit: int
    """For each core: a few minutes' work, which is the most that a crash loses."""


def tagger_fingerprint(tagging: Tagging) -> str:
    identity = ENGINES[tagging.engine].identity(tagging)
    return f"{tagging.engine}-{digest(identity, TOKENISER_VERSION)}"


def _tag_with_spark_nlp(texts: DataFrame, tagging: Tagging) -> DataFrame:
    from dpe_spark.tag.transformer import person_marks

    # Passages, not texts, are dealt out, so that one long live blog does not hold up a task.
    cores = texts.sparkSession.sparkContext.defaultParallelism
    passages = map_batches(texts, _all_passages, PASSAGES).repartition(4 * cores)
    marked = texts.join(person_marks(passages, tagging), "text_hash", "left")
    return map_batches(marked, _names_from_marks, TAGS.schema)


def _all_passages(texts: pa.RecordBatch) -> pa.RecordBatch:
    tokens = tokenise(texts["text"])
    return passage_rows(texts, tokens, *cut_passages(tokens))


def _names_from_marks(texts: pa.RecordBatch) -> pa.RecordBatch:
    tokens = tokenise(texts["text"])
    spans = name_spans(tokens, _labels_from_marks(tokens, texts["marks"]))
    return pa.record_batch({"text_hash": texts["text_hash"], **spans})


def _labels_from_marks(tokens: Tokens, marks: pa.ListArray) -> NDArray[np.uint8]:
    """A token takes the label of the model's token that starts where it does."""
    flat = marks.flatten()
    starts = flat.field("start").to_numpy()
    begins = flat.field("begins").to_numpy(zero_copy_only=False)
    first, stop = tokens.covering(pc.list_parent_indices(marks).to_numpy(), starts, starts + 1)
    aligned = stop > first
    aligned[aligned] = tokens.starts[first[aligned]] == starts[aligned]
    labels = np.zeros(len(tokens.ids), np.uint8)
    labels[first[aligned]] = np.where(begins[aligned], BEGINS, CONTINUES)
    return labels


def _transformer_identity(tagging: Tagging) -> object:
    return model_identity(tagging), sorted(label.upper() for label in tagging.person_labels)


ENGINES = {"spark-nlp": Engine(_tag_with_spark_nlp, _transformer_identity, 2_000_000)}
