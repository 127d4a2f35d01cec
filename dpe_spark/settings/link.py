"""Settings of the link step."""

from typing import Literal

from pydantic import Field

from dpe_spark.settings.section import Section


class Linking(Section):
    rules: Literal["paper", "none"] = Field(
        "paper", description="How names become people. With none, they stay ordinary words."
    )
