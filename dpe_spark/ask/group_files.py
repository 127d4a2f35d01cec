"""Read a user's two groups of people from a CSV file."""

import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from dpe_spark.errors import InputError
from dpe_spark.ingest import columns as ingest_columns
from dpe_spark.ingest.csv_files import read_csv
from dpe_spark.ingest.records import UnreadableFile
from dpe_spark.text.folding import fold

# Folded, best first.
_USUAL_NAMES = (("person", "name", "personid"), ("group",))


def read_groups(path: Path) -> dict[str, list[str]]:
    """The people of each group, in the order of the file."""
    labels: dict[str, str] = {}
    groups: dict[str, list[str]] = {}
    try:
        for person, group in _rows(path.read_text(encoding="utf-8-sig")):
            groups.setdefault(labels.setdefault(fold(group), group), []).append(person)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"Cannot read {path}: it is not UTF-8 text. Save it as that.") from None
    except UnreadableFile as error:
        raise InputError(f"Cannot read {path}: {error}.") from None
    if len(groups) != 2:
        raise InputError(f"{path} must have two groups, and has {len(groups)}: {list(groups)[:9]}")
    return groups


def _rows(text: str) -> Iterator[tuple[str, str]]:
    columns = _Columns()
    for line, cells, fault in read_csv(io.StringIO(text + "\n"), columns):
        if fault:
            raise UnreadableFile(f"line {line} has {fault}")
        person, group = (cells[name].strip() for name in columns.among(cells))
        if not (person and group):
            raise UnreadableFile(f"line {line} has no {'group' if person else 'person'}")
        yield person, group


class _Columns:
    def among(self, names: Iterable[str]) -> list[str]:
        folded = {ingest_columns.fold(name): name for name in names}
        found = ([folded[name] for name in usual if name in folded] for usual in _USUAL_NAMES)
        return [candidates[0] for candidates in found if candidates]

    def is_whole(self, names: Iterable[str]) -> bool:
        return len(self.among(names)) == len(_USUAL_NAMES)

    def check_distinct(self, names: Sequence[str]) -> None:
        if twice := [name for name in self.among(names) if names.count(name) > 1]:
            raise UnreadableFile(f"it has two columns named {twice[0]}")

    def complaint(self, names: Sequence[str]) -> str:
        return f"it needs the columns person and group, and has: {', '.join(names)[:200]}"
