"""What the student takes from Spark NLP's transformer: its word pieces, and its tags."""

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F
from safetensors import safe_open

from dpe_spark.errors import InputError
from dpe_spark.ingest.texts import TEXT_KEY, current_articles, distinct_texts, texts_of
from dpe_spark.lake.context import StepContext
from dpe_spark.settings.tag import Tagging
from dpe_spark.tag.distil.training import WordPieces
from dpe_spark.tag.engines import tagger_fingerprint
from dpe_spark.tag.job import tag_articles
from dpe_spark.tag.model_files import checkpoint_folder, is_saved_pipeline
from dpe_spark.tag.tables import TAGS

_PIECE_TABLE = "embeddings.word_embeddings.weight"


def word_pieces(teacher: Tagging) -> WordPieces:
    problem = InputError(
        f"Distilling reads the teacher's word pieces, and {teacher.model} does not give them. "
        "Set tagging.model to a BERT or DistilBERT checkpoint with vocab.txt and model.safetensors."
    )
    if is_saved_pipeline(teacher.model):
        raise problem
    folder = checkpoint_folder(teacher.model)
    try:
        spellings = (folder / "vocab.txt").read_text(encoding="utf-8").rstrip("\n").split("\n")
        with safe_open(folder / "model.safetensors", "numpy") as weights:
            (table,) = (name for name in list(weights.keys()) if name.endswith(_PIECE_TABLE))
            vectors = weights.get_tensor(table).astype(np.float32)
    except (OSError, ValueError):
        raise problem from None
    return WordPieces(pa.array(spellings[: len(vectors)]), vectors[: len(spellings)])


def tagged_sample(context: StepContext, teacher: Tagging, characters: int) -> pa.Table:
    """`text`, `starts` and `ends` of a sample of the lake, in order of hash."""
    tagger = tagger_fingerprint(teacher)
    sample = _sample(context, context.read(TAGS, tagger), characters).cache()
    tag_articles(context, sample, teacher)
    texts = texts_of(context, sample, characters).loaded()
    rows = texts.join(context.read(TAGS, tagger), "text_hash").collect()
    sample.unpersist()
    schema = TAGS.schema.append(pa.field("text", pa.large_string()))
    return pa.Table.from_pylist([row.asDict() for row in rows], schema).sort_by("text_hash")


def _sample(context: StepContext, tags: DataFrame, characters: int) -> DataFrame:
    """Texts that are tagged already come first. The order of hashes is as good as a random one."""
    texts = distinct_texts(current_articles(context)).join(
        tags.select("text_hash", F.lit(True).alias("is_tagged")), "text_hash", "left"
    )
    so_far = Window.orderBy(F.desc_nulls_last("is_tagged"), "text_hash").rowsBetween(
        Window.unboundedPreceding, Window.currentRow
    )
    before = F.sum("characters").over(so_far) - F.col("characters")
    chosen = texts.withColumn("before", before).where(F.col("before") < characters)
    return chosen.select(*TEXT_KEY)
