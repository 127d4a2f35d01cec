"""Run Spark NLP's transformer over passages."""

import re
from functools import cache
from typing import Any

from pyspark.ml import PipelineModel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from dpe_spark.errors import InputError
from dpe_spark.lake.jars import Library, add_library
from dpe_spark.settings.tag import Tagging
from dpe_spark.tag.model_files import converted_model, is_cased, is_saved_pipeline

_LONGEST_INPUT = 512
# Left out: other runtimes, document readers and cloud clients, none of which ONNX tagging loads.
# TensorFlow's Java classes alone stand in for its native build, because the annotator names them.
_UNUSED = (
    "com.johnsnowlabs.nlp:tensorflow-cpu_2.12",
    "com.johnsnowlabs.nlp:tensorflow-gpu_2.12",
    "com.johnsnowlabs.nlp:jsl-llamacpp-cpu_2.12",
    "com.johnsnowlabs.nlp:jsl-llamacpp-gpu_2.12",
    "com.johnsnowlabs.nlp:jsl-openvino-cpu_2.12",
    "com.johnsnowlabs.nlp:jsl-openvino-gpu_2.12",
    "com.github.universal-automata:liblevenshtein",
    "com.google.cloud:google-cloud-storage",
    "org.apache.poi:poi-ooxml",
    "org.apache.poi:poi-scratchpad",
    "org.rocksdb:rocksdbjni",
)


def spark_nlp_library(*, gpu: bool) -> Library:
    artifact = "spark-nlp-gpu" if gpu else "spark-nlp"
    return Library(
        "Spark NLP",
        "com.johnsnowlabs.nlp.DocumentAssembler",
        (f"com.johnsnowlabs.nlp:{artifact}_2.12:5.5.3", "org.tensorflow:tensorflow-core-api:0.4.2"),
        _UNUSED,
    )


def person_marks(passages: DataFrame, tagging: Tagging) -> DataFrame:
    """For each text with any, `marks`: where the model's person tokens start, and if they begin.

    Offsets count from the start of the text, not of the passage.
    """
    pipeline = _load_pipeline(passages.sparkSession, tagging)
    text_column = pipeline.stages[0].getOrDefault("inputCol")
    tagged = pipeline.transform(
        passages.select(
            F.struct("text_hash", "offset").alias("dpe_origin"), F.col("passage").alias(text_column)
        )
    )
    columns = [c.name for c in tagged.schema if c.metadata.get("annotatorType") == "named_entity"]
    if not columns:
        raise InputError(f"The pipeline {tagging.model} has no stage that labels named entities.")
    tags = tagged.select("dpe_origin.*", F.explode(columns[-1]).alias("tag"))
    mark = F.struct(
        (F.col("offset") + F.col("tag.begin")).alias("start"),
        F.col("tag.result").rlike("^[BSU]-").alias("begins"),
    )
    people = tags.where(F.col("tag.result").rlike(_person_pattern(tagging)))
    return people.groupBy("text_hash").agg(F.collect_list(mark).alias("marks"))


def _person_pattern(tagging: Tagging) -> str:
    return f"(?i)^([BIESLU]-)?({'|'.join(map(re.escape, tagging.person_labels))})$"


@cache
def _load_pipeline(spark: SparkSession, tagging: Tagging) -> Any:
    add_library(spark.sparkContext, spark_nlp_library(gpu=tagging.gpu))
    import sparknlp  # noqa: F401  (tells PySpark the Python classes of saved stages)

    saved = is_saved_pipeline(tagging.model)
    pipeline: Any = PipelineModel.load(tagging.model) if saved else _bert_pipeline(spark, tagging)
    for stage in pipeline.stages:
        if hasattr(stage, "setMaxSentenceLength"):
            stage.setMaxSentenceLength(_LONGEST_INPUT)
        # An int8 model scales each batch as a whole, so its answers would depend on its company.
        if hasattr(stage, "setBatchSize") and not tagging.gpu:
            stage.setBatchSize(1)
        if hasattr(stage, "getClasses"):
            labels = sorted(stage.getClasses())
            if not any(re.match(_person_pattern(tagging), label) for label in labels):
                raise InputError(
                    f"{tagging.model} has the labels {', '.join(labels)}. "
                    "Set tagging.person_labels to the ones that mean a person."
                )
    return pipeline


def _bert_pipeline(spark: SparkSession, tagging: Tagging) -> PipelineModel:
    from sparknlp.annotator import BertForTokenClassification, RegexTokenizer
    from sparknlp.base import DocumentAssembler

    folder = converted_model(tagging)
    # The model sees a token only up to its first punctuation mark, so each mark stands alone.
    splitter = RegexTokenizer().setPattern(r"\s+|(?=\p{Punct})|(?<=\p{Punct})")
    classifier = BertForTokenClassification.loadSavedModel(str(folder), spark)
    classifier.setCaseSensitive(is_cased(folder))
    return PipelineModel(
        [
            DocumentAssembler().setInputCol("text").setOutputCol("document"),
            splitter.setInputCols("document").setOutputCol("token"),
            classifier.setInputCols("document", "token").setOutputCol("tag"),
        ]
    )
