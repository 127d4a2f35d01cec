"""Decide which of a record's columns holds the text, the date and the rest."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from dpe_spark.ingest import limits
from dpe_spark.ingest.records import BadRecord, UnreadableFile
from dpe_spark.settings.ingest import Ingest

_PLAIN_TEXT = "text bodytext plaintext fulltext articletext maintext"
# The usual names for each role, folded, best first.
_USUAL_NAMES = {
    "id": "id articleid guid uuid docid documentid idoid weburl url link uri",
    "date": "webpublicationdate date published publishedat publisheddate publishdate "
    "publicationdate pubdate datepublished datepublish publishedon publishtime "
    "firstpublicationdate datetime timestamp createdat created",
    "text": f"{_PLAIN_TEXT} bodycontent body articlebody content articlecontent article story "
    "bodyhtml contenthtml html contentencoded contentrendered description",
    "modified": "modified lastmodified modifiedat modifieddate datemodified datemodify updated "
    "updatedat lastupdated",
    "section": "section sectionid sectionname category topic",
    "title": "title webtitle headline titlerendered headlinemain",
    "type": "type",
}
_PUNCTUATION = re.compile(r"[\W_]+")

Mapping = tuple[tuple[str, str], ...]
"""Pairs of a role and the column that fills it."""


class Columns:
    def __init__(self, settings: Ingest) -> None:
        self._candidates: dict[str, list[str]] = {}
        for role, usual in _USUAL_NAMES.items():
            chosen = getattr(settings, f"{role}_column")
            # The usual names still count, as files of several kinds may come in one call.
            names = [fold(chosen)] if chosen else []
            self._candidates[role] = [] if chosen == "" else names + usual.split()
        self.mapping = lru_cache(maxsize=1024)(self._mapping)

    def is_whole(self, names: Iterable[str]) -> bool:
        """Whether they include a text and a date, which is all that an article needs."""
        return {"text", "date"} <= dict(self.mapping(tuple(names))).keys()

    def check_distinct(self, names: Sequence[str]) -> None:
        for _, name in self.mapping(tuple(names)):
            if names.count(name) > 1:
                raise UnreadableFile(f"it has two columns named {name}. Rename one")

    def complaint(self, names: Sequence[str]) -> str:
        """What to tell a user whose file has these columns, and lacks the text or the date."""
        found = ", ".join(name[:40] for name in names[:40])
        if "text" in dict(self.mapping(tuple(names))):
            return (
                f"no column holds a date. It has: {found}. Name one with "
                "--set ingest.date_column=NAME"
            )
        advice = "Name one with --set ingest.text_column=NAME"
        if "webpublicationdate" in map(fold, names):
            advice = "The Guardian's API sends the text only when asked with show-fields=bodyText"
        return f"no column holds text. It has: {found}. {advice}"

    def _mapping(self, names: tuple[str, ...]) -> Mapping:
        by_folded = {fold(name): name for name in sorted(names, key=len, reverse=True)}
        return tuple(
            (role, by_folded[found])
            for role, candidates in self._candidates.items()
            if (found := next((name for name in candidates if name in by_folded), None))
        )


def fold(name: str) -> str:
    """`Body Text`, `body_text` and the Guardian's `fields.bodyText` are one name."""
    return _PUNCTUATION.sub("", name.casefold()).removeprefix("fields")


def is_for_plain_text(name: str) -> bool:
    return fold(name) in _PLAIN_TEXT.split()


def flatten(record: dict[str, Any], prefix: str = "", depth: int = 1) -> dict[str, Any]:
    """Bring nested objects' members to the top, under dotted names."""
    if depth > limits.NESTING:
        raise BadRecord(limits.TOO_DEEP)
    flat: dict[str, Any] = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat |= flatten(value, f"{prefix}{name}.", depth + 1)
        else:
            flat[prefix + name] = value
    return flat
