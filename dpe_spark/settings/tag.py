"""Settings of the tag step."""

from typing import Literal

from pydantic import Field

from dpe_spark.settings.section import Section


class Tagging(Section):
    engine: Literal["spark-nlp"] = Field("spark-nlp", description="What finds the names.")
    model: str = Field(
        "dslim/bert-base-NER",
        description="Spark NLP's model: a Hugging Face name or folder, or a saved pipeline.",
    )
    person_labels: tuple[str, ...] = Field(
        ("PER", "PERSON"), min_length=1, description="The model's labels that mean a person."
    )
    gpu: bool = Field(False, description="Run the model in float32 on CUDA, not int8 on the CPU.")
