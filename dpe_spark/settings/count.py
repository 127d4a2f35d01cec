"""Settings of the count step."""

from typing import Literal

from pydantic import Field

from dpe_spark.periods import PeriodLength
from dpe_spark.settings.section import Section


class Periods(Section):
    length: PeriodLength = Field("year", description="The time that one set of vectors covers.")
    min_share: float = Field(
        0.01,
        ge=0,
        le=1,
        description="Leave out a period with less than this share of a typical period's text.",
    )


class Vocabulary(Section):
    min_count: int | None = Field(
        None, ge=1, description="Uses that a term needs. Unset, it follows the corpus size."
    )


class Counting(Section):
    window: int = Field(5, ge=1, le=100, description="Tokens counted on either side of a term.")
    shift: float | None = Field(
        None,
        ge=1e-3,
        le=1e9,
        description="Its logarithm is taken from PMI. Unset, it follows the vocabulary's size.",
    )
    people: Literal["smoothed", "plain"] = Field(
        "smoothed", description="Count people by the four settings below, or just as words are."
    )
    people_window: int = Field(
        100, ge=1, le=500, description="Tokens counted on either side of a mention."
    )
    title_weight: int = Field(
        20, ge=1, le=1000, description="Times that the `window` tokens before a mention count."
    )
    prior: float = Field(
        20.0, ge=0, le=1e9, description="Added to a person's counts, and to what chance would give."
    )
    prior_per_mention: float = Field(
        0.35, ge=0, le=1e3, description="Added to the prior for each mention in a period."
    )
