"""Settings of the tag step."""

from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from dpe_spark.settings.section import Section, absolute


class Tagging(Section):
    engine: Literal["fast", "cascade", "spark-nlp"] = Field(
        "fast",
        description="What finds the names: a small network, Spark NLP's transformer, or the "
        "network with the transformer where it is unsure.",
    )
    weights: str | None = Field(
        None, description="A file from `dpe distil`, in place of the network that ships."
    )
    confidence: float = Field(
        0.7,
        ge=0.5,
        le=0.99,
        description="`cascade` asks the transformer wherever the network is less sure than this.",
    )
    model: str = Field(
        "dslim/bert-base-NER@d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc",
        description="Spark NLP's model: a Hugging Face name, with any `@revision`, or a folder, "
        "or a saved pipeline.",
    )
    person_labels: tuple[str, ...] = Field(
        ("PER", "PERSON"), min_length=1, description="The model's labels that mean a person."
    )
    gpu: bool = Field(False, description="Run the model in float32 on CUDA, not int8 on the CPU.")

    @field_validator("model")
    @classmethod
    def _folder_or_hub_name(cls, model: str) -> str:
        """From another folder, a relative path would pass for a name on the hub."""
        folder = Path(model).expanduser()
        return str(folder.resolve()) if model and folder.is_dir() else model

    @field_validator("weights")
    @classmethod
    def _absolute(cls, weights: str | None) -> str | None:
        return absolute(weights) if weights else None
