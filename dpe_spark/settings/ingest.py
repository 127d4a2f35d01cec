"""Settings of the ingest step."""

import codecs
import io
from typing import Literal

from pydantic import Field, field_validator

from dpe_spark.settings.section import Section

DateOrder = Literal["dmy", "mdy", "ymd"]


class Ingest(Section):
    text_column: str | None = Field(
        default=None,
        description="The column that holds the text or HTML. `a.b` reaches into a record.",
    )
    date_column: str | None = Field(default=None, description="The column of the publication date.")
    id_column: str | None = Field(
        default=None,
        description="The column that identifies an article. Empty: make ids from content.",
    )
    modified_column: str | None = Field(
        default=None, description="The column that dates a revision. Empty: none."
    )
    section_column: str | None = Field(
        default=None, description="The column of the section. Empty: none."
    )
    title_column: str | None = Field(
        default=None, description="The column of the title. Empty: none."
    )
    type_column: str | None = Field(
        default=None, description="The column that `skip_types` applies to. Empty: none."
    )
    skip_types: tuple[str, ...] = Field(
        default=("audio", "crossword", "gallery", "interactive", "picture", "video"),
        description="Types to set aside. The default leaves a Guardian dump's articles and blogs.",
    )
    date_order: DateOrder | None = Field(
        default=None,
        description="How to read 01/02/2003: dmy, mdy or ymd. Unset, the file must settle it.",
    )
    encoding: str | None = Field(
        default=None, description="The text files' encoding, such as cp1252. Unset, Unicode."
    )

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, encoding: str | None) -> str | None:
        """UTF-8 counts as unset, so that a byte-order mark is skipped either way."""
        try:
            io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
        except LookupError:
            raise ValueError("there is no such encoding") from None
        return encoding if encoding and codecs.lookup(encoding).name != "utf-8" else None
