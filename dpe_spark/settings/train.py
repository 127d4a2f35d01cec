"""Settings of the train step."""

from typing import Literal

from pydantic import ConfigDict, Field

from dpe_spark.settings.section import Section


class Training(Section):
    model_config = ConfigDict(serialize_by_alias=True, validate_default=True)

    rank: int = Field(
        192, ge=1, le=1024, description="Columns of U and of V. A vector is twice as long."
    )
    lambda_: float | None = Field(
        None,
        alias="lambda",
        ge=1e-3,
        le=1e6,
        description="How hard vectors are pulled to zero. Unset, it follows the matrices.",
    )
    gamma: float | None = Field(
        None, ge=0, le=1e6, description="How hard U and V are pulled together. Unset, likewise."
    )
    tau: float | None = Field(
        None,
        ge=0,
        le=1e6,
        description="How hard a term is tied to itself in the next period. Unset, likewise.",
    )
    people_share: float = Field(
        0.2,
        ge=0,
        le=0.99,
        description="Raise people's cells to this share of each matrix's sum of squares.",
    )
    start: Literal["spectral", "random"] = Field(
        "spectral", description="Start from the mean matrix's top eigenvectors, or from noise."
    )
    epochs: int = Field(10, ge=1, description="The most passes over the periods.")
    tolerance: float = Field(
        0.02, ge=0, description="Stop once an epoch lowers the objective by less than this share."
    )
    seed: int = Field(0, ge=0, description="Seeds the start and the order of the periods.")
    checkpoint_seconds: float = Field(
        60, ge=0, description="Save the factors after an epoch if this much work is unsaved."
    )
