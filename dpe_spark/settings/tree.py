"""The root of the settings tree."""

from zoneinfo import ZoneInfo

from pydantic import Field

from dpe_spark.settings.analyse import Analysis
from dpe_spark.settings.count import Counting, Periods, Vocabulary
from dpe_spark.settings.ingest import Ingest
from dpe_spark.settings.link import Linking
from dpe_spark.settings.section import Section
from dpe_spark.settings.tag import Tagging
from dpe_spark.settings.train import Training


class Settings(Section):
    name: str = Field("default", min_length=1, description="The model to build.")
    timezone: ZoneInfo = Field(
        ZoneInfo("UTC"), description="Where periods begin, and dates with no offset were written."
    )
    ingest: Ingest = Ingest()
    tagging: Tagging = Tagging()
    linking: Linking = Linking()
    periods: Periods = Periods()
    vocabulary: Vocabulary = Vocabulary()
    counting: Counting = Counting()
    training: Training = Training()
    analysis: Analysis = Analysis()
