"""Read the settings that a user chose, and lay them over the ones in force."""

import difflib
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from dpe_spark.errors import InputError
from dpe_spark.settings.tree import Settings

Choices = dict[str, Any]


def read_choices(config: Path | None = None, assignments: Sequence[str] = ()) -> Choices:
    """The contents of `--config FILE`, overlaid with each `--set key=value`."""
    choices = _read_toml(config) if config else {}
    for assignment in assignments:
        choices = _overlay(choices, _read_assignment(assignment))
    return choices


def settings_from(*layers: Mapping[str, Any]) -> Settings:
    """The defaults, overlaid with each layer in turn."""
    merged: Choices = {}
    for layer in layers:
        merged = _overlay(merged, layer)
    try:
        return Settings.model_validate(merged)
    except ValidationError as error:
        raise InputError("\n".join(map(_explain, error.errors()))) from None


def all_settings(section: type[BaseModel] = Settings) -> Iterator[tuple[str, FieldInfo]]:
    """Every dotted key, with its default and description."""
    for name, field in section.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from ((f"{name}.{key}", leaf) for key, leaf in all_settings(type(field.default)))
        else:
            yield field.alias or name, field


def _read_toml(path: Path) -> Choices:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the settings in {path}: {error}") from None


def _read_assignment(assignment: str) -> Choices:
    key, equals, text = (part.strip() for part in assignment.partition("="))
    if not equals or not key:
        raise InputError(f"--set takes key=value, not {assignment!r}.")
    # Validation reads numbers and booleans from text, so `name=1.10` need not become a number.
    value: Any = text
    if text.startswith(("[", "{", '"', "'")):
        with suppress(tomllib.TOMLDecodeError):
            value = tomllib.loads(f"value = {text}")["value"]
    elif key in {known for known, field in all_settings() if isinstance(field.default, tuple)}:
        value = [item.strip() for item in text.split(",")]
    for part in reversed(key.split(".")):
        value = {part: value}
    return value


def _overlay(base: Mapping[str, Any], top: Mapping[str, Any]) -> Choices:
    merged = dict(base)
    for key, value in top.items():
        both_tables = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = _overlay(base[key], value) if both_tables else value
    return merged


def _explain(problem: Mapping[str, Any]) -> str:
    key, value = ".".join(map(str, problem["loc"])), problem["input"]
    if problem["type"] != "extra_forbidden":
        return f"Setting {key} cannot be {value!r}: {problem['msg']}."
    if isinstance(value, Mapping) and value:
        key += f".{next(iter(value))}"
    (nearest,) = difflib.get_close_matches(key, dict(all_settings()), n=1, cutoff=0)
    return f"There is no setting {key}. Did you mean {nearest}?"
