"""Find the files that the user named."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from pyarrow.fs import FileSelector, FileType

from dpe_spark.errors import InputError
from dpe_spark.lake.store import open_address


@dataclass(frozen=True)
class Source:
    address: str
    size: int
    modified: datetime


def list_sources(inputs: Sequence[str]) -> list[Source]:
    sources = set()
    for address in inputs:
        filesystem, path = open_address(address)
        found = [filesystem.get_file_info(path)]
        if found[0].type == FileType.NotFound:
            raise InputError(f"There is no file or folder {address}.")
        if found[0].type == FileType.Directory:
            found = filesystem.get_file_info(FileSelector(path, recursive=True))
        sources |= {Source(f.path, f.size, f.mtime.astimezone(UTC)) for f in found if f.is_file}
    return sorted(sources, key=lambda source: source.address)
