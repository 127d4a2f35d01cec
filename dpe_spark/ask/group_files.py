"""Read a user's two groups of people from a CSV file."""

from pathlib import Path

from dpe_spark.errors import InputError
from dpe_spark.ingest.columns import Header
from dpe_spark.ingest.records import UnreadableFile
from dpe_spark.ingest.small_files import table_rows, text_of
from dpe_spark.text.folding import fold

_HEADER = Header({"person": "person name personid", "group": "group"}, ("person", "group"))


def read_groups(path: Path) -> dict[str, list[str]]:
    """The people of each group, in the order of the file."""
    labels: dict[str, str] = {}
    groups: dict[str, list[str]] = {}
    with text_of(path) as text:
        for line, cells, _ in table_rows(text, _HEADER):
            person, group = (cells[name].strip() for _, name in _HEADER.mapping(tuple(cells)))
            if not (person and group):
                raise UnreadableFile(f"line {line} has no {'group' if person else 'person'}")
            groups.setdefault(labels.setdefault(fold(group), group), []).append(person)
    if len(groups) != 2:
        raise InputError(f"{path} must have two groups, and has {len(groups)}: {list(groups)[:9]}")
    return groups
