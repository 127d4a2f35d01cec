"""Settings of the link step."""

from typing import Literal

from pydantic import Field, field_validator

from dpe_spark.settings.section import Section, absolute


class Linking(Section):
    rules: Literal["evidence", "paper", "none"] = Field(
        "evidence", description="How names become people. With none, they stay ordinary words."
    )
    overrides: str = Field(
        "", description="A TOML file of corrections. The model keeps it until this is set again."
    )
    margin: float = Field(
        0.7,
        gt=0.5,
        le=1,
        description="The share of a lone surname's recent prominence that its bearer must hold.",
    )
    min_person_share: float = Field(
        0.3,
        ge=0,
        le=1,
        description="A name tagged in a smaller share of its capitalised uses is an ordinary word.",
    )
    repeated_articles: int = Field(
        10, ge=2, description="Articles that must share a sentence for it to be left out."
    )
    repeated_days: int = Field(5, ge=1, description="Days that those articles must fall on.")

    @field_validator("overrides")
    @classmethod
    def _absolute(cls, address: str) -> str:
        return absolute(address)
