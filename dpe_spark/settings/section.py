"""What the sections of the settings share."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )


def absolute(address: str) -> str:
    """A lake remembers some files' addresses, and a later run may start in another folder."""
    is_local = address and "://" not in address
    return str(Path(address).expanduser().resolve()) if is_local else address
