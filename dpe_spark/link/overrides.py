"""The user's corrections: one TOML file that merges names, splits them, or rules them out."""

import tomllib
from collections import Counter
from datetime import date
from functools import cached_property
from typing import Annotated, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from dpe_spark.errors import InputError
from dpe_spark.grouping import totals
from dpe_spark.lake.addresses import open_address
from dpe_spark.link.articles import day_number
from dpe_spark.link.columns import Column, among, mapped, replaced, where, with_columns
from dpe_spark.link.names import parse
from dpe_spark.link.rules import UNDECIDABLE, Rule
from dpe_spark.text.folding import fold

Text = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"\w")]
Texts = Annotated[tuple[Text, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class Split(BaseModel, frozen=True, extra="forbid"):
    """In articles that meet all the conditions given, the name means someone else."""

    name: Text
    label: Text
    sections: Texts = ()
    keywords: Texts = ()
    since: date = date.min
    until: date = date.max

    @model_validator(mode="after")
    def _selects_some_articles(self) -> Self:
        if not (self.sections or self.keywords or self.model_fields_set & {"since", "until"}):
            raise ValueError("give sections, keywords, since or until")
        if self.since > self.until:
            raise ValueError("since is after until")
        return self

    def fits(self, articles: pa.RecordBatch) -> NDArray[np.bool_]:
        day = articles["day"].to_numpy()
        fits = (day >= day_number(self.since)) & (day <= day_number(self.until))
        if sections := set(map(fold, self.sections)):
            fits &= where(articles["section"], lambda section: fold(section or "") in sections)
        if self.keywords:
            words = "|".join(rf"\Q{keyword.replace(chr(92), ' ')}\E" for keyword in self.keywords)
            pattern = rf"(?i)(^|\PL)({words})(\PL|$)"
            fits[fits] = pc.match_substring_regex(articles["text"].filter(fits), pattern)
        return fits


class Overrides(BaseModel, frozen=True, extra="forbid"):
    merge: tuple[Annotated[tuple[Text, ...], Field(min_length=2)], ...] = ()
    split: tuple[Split, ...] = ()
    not_people: Texts = ()

    @model_validator(mode="after")
    def _says_one_thing_of_each_name(self) -> Self:
        groups = [*self.merge, self.not_people]
        listed = Counter(key for group in groups for key in {parse(name).key for name in group})
        if twice := [name for group in groups for name in group if listed[parse(name).key] > 1]:
            raise ValueError(f"{twice[0]} is listed twice; put all of a person's names in one list")
        return self

    @cached_property
    def _people(self) -> dict[str, str | None]:
        """Who each listed name is: the first of its merge, itself, or nobody."""
        people: dict[str, str | None] = {parse(s.name).key: parse(s.name).key for s in self.split}
        people |= {parse(name).key: parse(group[0]).key for group in self.merge for name in group}
        return people | {parse(name).key: None for name in self.not_people}

    def splits_of(self, articles: pa.RecordBatch) -> pa.Array:
        """For each article, a character for each split: 1 if it fits, else 0."""
        fits = [pa.array(split.fits(articles)).cast("int8").cast("string") for split in self.split]
        return pc.binary_join_element_wise(pa.repeat("", len(articles)), *fits, "")

    def correct(self, rows: pa.Table) -> pa.Table:
        """Merge and rule out. What is said of one form holds for all that were linked with it."""
        if not self._people:
            return rows
        keys = _keys(rows["name"])
        rows = with_columns(rows, key=keys)
        listed = where(keys, self._people.__contains__)
        listed &= ~among(rows["rule"], UNDECIDABLE)
        pairs = totals(rows.filter(listed), ["person", "key"]).drop_null().sort_by("key")
        through = dict(zip(*pairs.to_pydict().values(), strict=True))
        key = pc.if_else(listed, keys, mapped(rows["person"], through.get, pa.string()))
        person = mapped(key, self._people.get, pa.string())

        named, nobody = np.asarray(key.is_valid()), np.asarray(person.is_null())
        moved = np.asarray(pc.not_equal(person, _keys(rows["person"])).fill_null(True))
        is_short = where(rows["name"], lambda name: not parse(name).given)
        rows = replaced(rows, named, person=person)
        rows = replaced(rows, named & (moved | is_short), rule=Rule.OVERRIDE)
        return replaced(rows, named & nobody, rule=Rule.NO_PERSON)

    def label(self, rows: pa.Table) -> pa.Table:
        """Add the `label` of the first split that fits, as it is shown after the name."""
        rows = with_columns(rows, label=pa.repeat("", len(rows)))
        for number, split in reversed(list(enumerate(self.split))):
            person = self._people[parse(split.name).key]
            fits = among(pc.utf8_slice_codeunits(rows["splits"], number, number + 1), ["1"])
            fits &= among(rows["person"], [person] if person else [])
            rows = replaced(rows, fits, label=f" ({split.label})")
        return rows


def _keys(names: Column) -> pa.Array:
    return mapped(names, lambda name: name and parse(name).key, pa.string())


def read_overrides(address: str) -> Overrides:
    """An empty address means no file."""
    if not address:
        return Overrides()
    try:
        filesystem, path = open_address(address)
        with filesystem.open_input_stream(path) as stream:
            return Overrides.model_validate(tomllib.loads(stream.read().decode("utf-8-sig")))
    except ValidationError as error:
        problem = error.errors()[0]
        place = [f"number {p + 1}" if isinstance(p, int) else p for p in problem["loc"]]
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            keys = (Split if len(place) > 1 else Overrides).model_fields
            message = f"no such key; there are {', '.join(keys)}"
        raise InputError(f"{', '.join([address, *place])}: {message}.") from None
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot read the overrides in {address}: {error}\n"
            "They are a TOML file. To go on without them, give --set linking.overrides="
        ) from None
