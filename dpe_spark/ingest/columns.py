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
_LONGEST_LISTED = 40
_PUNCTUATION = re.compile(r"[\W_]+")

Mapping = tuple[tuple[str, str], ...]
"""Pairs of a role and the column that fills it."""


class Header:
    """Finds a table's columns. Each role has its names, folded and best first, in one string."""

    def __init__(self, names: dict[str, str], required: Sequence[str]) -> None:
        self._candidates = {role: own.split() for role, own in names.items()}
        self.required = required
        self.mapping = lru_cache(maxsize=1024)(self._mapping)

    def is_whole(self, names: Iterable[str]) -> bool:
        return dict(self.mapping(tuple(names))).keys() >= set(self.required)

    def check_distinct(self, names: Sequence[str]) -> None:
        for _, name in self.mapping(tuple(names)):
            if names.count(name) > 1:
                raise UnreadableFile(f"it has two columns named {name}. Rename one")

    def complaint(self, names: Sequence[str]) -> str:
        """What to tell a user whose file has these columns, and lacks one that is required."""
        return f"it needs the columns {', '.join(self.required)}, and has: {_listed(names)}"

    def _mapping(self, names: tuple[str, ...]) -> Mapping:
        by_folded = {fold(name): name for name in sorted(names, key=len, reverse=True)}
        return tuple(
            (role, by_folded[found])
            for role, candidates in self._candidates.items()
            if (found := next((name for name in candidates if name in by_folded), None))
        )


class Columns(Header):
    """Those of an article."""

    def __init__(self, settings: Ingest) -> None:
        chosen = {role: getattr(settings, f"{role}_column") for role in _USUAL_NAMES}
        self._chosen = {fold(name) for name in chosen.values() if name}
        # The usual names still count, as files of several kinds may come in one call.
        names = {
            role: f"{fold(chosen[role] or '')} {usual}"
            for role, usual in _USUAL_NAMES.items()
            if chosen[role] != ""
        }
        super().__init__(names, ("text", "date"))

    def is_needed(self, name: str, others: Iterable[str]) -> bool:
        """Whether the settings name this column, or it has a role that the others leave empty."""
        roles, filled = dict(self.mapping((name,))), dict(self.mapping(tuple(others)))
        return fold(name) in self._chosen or bool(roles.keys() - filled.keys())

    def complaint(self, names: Sequence[str]) -> str:
        if "text" in dict(self.mapping(tuple(names))):
            return (
                f"no column holds a date. It has: {_listed(names)}. Name one with "
                "--set ingest.date_column=NAME"
            )
        advice = "Name one with --set ingest.text_column=NAME"
        if "webpublicationdate" in map(fold, names):
            advice = "The Guardian's API sends the text only when asked with show-fields=bodyText"
        return f"no column holds text. It has: {_listed(names)}. {advice}"


def _listed(names: Sequence[str]) -> str:
    """In a table with no header these are an article's cells, and its text must not be quoted."""
    return ", ".join(name if len(name) <= _LONGEST_LISTED else "..." for name in names[:40])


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
