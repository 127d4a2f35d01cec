"""Settings of the analyse step."""

from pydantic import Field

from dpe_spark.settings.section import Section


class Analysis(Section):
    min_articles: int = Field(
        5,
        ge=3,
        description="Articles about a person that a period needs for a change to be scored.",
    )
