"""The tagging engines. Each turns a frame of texts into rows of `tags`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash
from numpy.typing import NDArray
from pyspark.sql import DataFrame

from dpe_spark.ingest.texts import TextFrame
from dpe_spark.lake.journal import digest
from dpe_spark.settings.tag import Tagging
from dpe_spark.tag.cascade import doubtful_passages, settled_labels
from dpe_spark.tag.fast import find_names
from dpe_spark.tag.fast.tagger import load_tagger, read_weights
from dpe_spark.tag.model_files import model_identity
from dpe_spark.tag.names import BEGINS, CONTINUES, name_spans
from dpe_spark.tag.passages import PASSAGES, cut_passages, passage_rows
from dpe_spark.tag.tables import TAGS
from dpe_spark.text.slices import bounded_slices
from dpe_spark.text.tokens import TOKENISER_VERSION, Tokens, tokenise

_OnTokens = Callable[[pa.RecordBatch, Tokens], pa.RecordBatch]


@dataclass(frozen=True)
class Engine:
    tag: Callable[[TextFrame, Tagging], DataFrame]
    identity: Callable[[Tagging], object]
    """All that decides its answers."""
    characters_per_commit: int
    """For each core: a few minutes' work, which is the most that a crash loses."""


def tagger_fingerprint(tagging: Tagging) -> str:
    identity = ENGINES[tagging.engine].identity(tagging)
    return f"{tagging.engine}-{digest(identity, TOKENISER_VERSION)}"


def _tag_fast(texts: TextFrame, tagging: Tagging) -> DataFrame:
    weights = read_weights(tagging.weights)

    def names(batch: pa.RecordBatch, tokens: Tokens) -> pa.RecordBatch:
        return _tag_rows(batch, find_names(tokens, weights))

    return _map_tokens(texts, names, TAGS.schema)


def _tag_with_spark_nlp(texts: TextFrame, tagging: Tagging) -> DataFrame:
    def passages(batch: pa.RecordBatch, tokens: Tokens) -> pa.RecordBatch:
        return passage_rows(batch, tokens, *cut_passages(tokens))

    def names(batch: pa.RecordBatch, tokens: Tokens) -> pa.RecordBatch:
        return _tag_rows(batch, name_spans(tokens, _labels_from_marks(tokens, batch["marks"])))

    return _map_tokens(_with_marks(texts, passages, tagging), names, TAGS.schema)


def _tag_in_cascade(texts: TextFrame, tagging: Tagging) -> DataFrame:
    # The fast tagger runs on both sides of the transformer: that costs less than carrying it over.
    weights, confidence = read_weights(tagging.weights), tagging.confidence

    def passages(batch: pa.RecordBatch, tokens: Tokens) -> pa.RecordBatch:
        verdicts = load_tagger(weights).judge(tokens)
        return passage_rows(batch, tokens, *doubtful_passages(tokens, verdicts, confidence))

    def names(batch: pa.RecordBatch, tokens: Tokens) -> pa.RecordBatch:
        verdicts = load_tagger(weights).judge(tokens)
        labels = settled_labels(verdicts, _labels_from_marks(tokens, batch["marks"]), confidence)
        return _tag_rows(batch, name_spans(tokens, labels))

    return _map_tokens(_with_marks(texts, passages, tagging), names, TAGS.schema)


def _map_tokens(texts: TextFrame, function: _OnTokens, schema: pa.Schema) -> DataFrame:
    def mapped(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for part in bounded_slices(batch):
                yield function(part, tokenise(part["text"]))

    return texts.map(mapped, schema)


def _with_marks(texts: TextFrame, choose_passages: _OnTokens, tagging: Tagging) -> TextFrame:
    from dpe_spark.tag.transformer import person_marks

    # Passages, not texts, are dealt out, so that one long live blog does not hold up a task.
    cores = texts.rows.sparkSession.sparkContext.defaultParallelism
    passages = _map_tokens(texts, choose_passages, PASSAGES).repartition(4 * cores)
    return TextFrame(texts.loaded().join(person_marks(passages, tagging), "text_hash", "left"))


def _tag_rows(texts: pa.RecordBatch, spans: Mapping[str, pa.ListArray]) -> pa.RecordBatch:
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


def _fast_identity(tagging: Tagging) -> object:
    weights = read_weights(tagging.weights)
    load_tagger(weights)  # A bad file is refused here, not on an executor.
    return xxhash.xxh3_64_hexdigest(weights)


def _cascade_identity(tagging: Tagging) -> object:
    return _fast_identity(tagging), _transformer_identity(tagging), tagging.confidence


ENGINES = {
    "fast": Engine(_tag_fast, _fast_identity, 1_000_000_000),
    "cascade": Engine(_tag_in_cascade, _cascade_identity, 25_000_000),
    "spark-nlp": Engine(_tag_with_spark_nlp, _transformer_identity, 2_000_000),
}
