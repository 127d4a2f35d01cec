"""Settings of the count step."""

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
