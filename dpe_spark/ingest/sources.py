"""Find the files that the user named."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from urllib.parse import unquote

import pyarrow as pa
from deltalake import DeltaTable
from deltalake.exceptions import DeltaError
from fsspec.implementations.arrow import ArrowFSWrapper
from pyarrow.fs import FileInfo, FileSelector, FileSystem, FileType, LocalFileSystem

from dpe_spark.errors import InputError
from dpe_spark.lake.addresses import deltalake_options, open_address, refuse_credentials
from dpe_spark.lake.store import BUILD, live_files

log = logging.getLogger(__name__)

_FORMATS = {
    **dict.fromkeys(("jsonl", "ndjson", "jl", "jsonlines"), "jsonl"),
    **dict.fromkeys(("csv", "tsv", "tab"), "csv"),
    **dict.fromkeys(("parquet", "pq"), "parquet"),
    **dict.fromkeys(("xlsx", "xls", "ods", "tar", "tgz", "7z", "pdf", "xml", "html"), "other"),
    "json": "json",
}
_COMPRESSED = re.compile(r"\.(?:gz|gzip|bz2|xz|zst|zstd|zip)$", re.IGNORECASE)
_HIDDEN = re.compile(r"(?:^|/)(?:[._]|~\$)")
_NOT_DATA = re.compile(
    r"(?:^|/)(?:(?:readme|licen[cs]e)(?:\.txt)?|_SUCCESS)$|\.(?:md|crc|part|tmp)$", re.IGNORECASE
)
_BUCKET = re.compile(r"(\w+://[^/]*)/?(.*)", re.DOTALL)
_DELTA_LOG = "/_delta_log/"


@dataclass(frozen=True)
class Source:
    address: str
    size: int
    modified: datetime


def list_sources(inputs: Sequence[str], lake: str) -> list[Source]:
    """The files in some files, folders, globs and Delta tables, without the strays among them."""
    finder = _Finder(lake)
    sources: set[Source] = set()
    for given in inputs:
        refuse_credentials(given)
        try:
            sources.update(finder.find(given.removeprefix("file://").replace("s3://", "s3a://", 1)))
        except (OSError, pa.ArrowException, DeltaError) as error:
            raise InputError(f"Cannot list {given}: {error}") from None
    if passed := sorted(finder.passed_over - {source.address for source in sources}):
        log.info(
            f"Passed over {len(passed):,} files that are not named as JSON, CSV or Parquet, such "
            f"as {passed[0]}. To read one, name it as an input."
        )
    return sorted(sources, key=lambda source: source.address)


def exists(address: str) -> bool:
    """A file that cannot be reached from here is taken to be there still."""
    try:
        filesystem, path = locate(address)
        return filesystem.get_file_info(path).is_file
    except (OSError, InputError):
        return True


def is_unchanged(source: Source) -> bool:
    filesystem, path = locate(source.address)
    found = filesystem.get_file_info(path)
    return found.is_file and (found.size, found.mtime) == (source.size, source.modified)


def locate(address: str) -> tuple[FileSystem, str]:
    """Where a source is. Its path is literal: a space or % in it is not part of a URL."""
    if remote := _BUCKET.fullmatch(address):
        filesystem, bucket = _open_bucket(remote[1])
        return filesystem, f"{bucket}/{remote[2]}".rstrip("/")
    return LocalFileSystem(), address


def format_of(name: str) -> str | None:
    return _FORMATS.get(_COMPRESSED.sub("", name).rpartition(".")[2].lower())


def is_compressed(name: str) -> bool:
    return bool(_COMPRESSED.search(name)) or format_of(name) == "parquet"


def is_stray(relative_path: str) -> bool:
    """Hidden files, notes, and the markers and unfinished files of other programs."""
    return bool(_HIDDEN.search(relative_path) or _NOT_DATA.search(relative_path))


@lru_cache
def _open_bucket(address: str) -> tuple[FileSystem, str]:
    return open_address(address)


class _Finder:
    def __init__(self, lake: str) -> None:
        self._lake = f"{lake}/"
        self.passed_over: set[str] = set()

    def find(self, given: str) -> Iterator[Source]:
        remote = _BUCKET.fullmatch(given)
        filesystem, path = locate(given) if remote else open_address(given)
        root, bucket = (remote[1], _open_bucket(remote[1])[1]) if remote else ("", "")

        def address(found_path: str) -> str:
            return root + found_path.removeprefix(bucket)

        matches = [filesystem.get_file_info(path)]
        if matches[0].type == FileType.NotFound:
            matches = filesystem.get_file_info(_glob(filesystem, path))
        if not matches:
            raise InputError(f"There is no file or folder {given}.")
        files: list[FileInfo] = []
        for match in matches:
            if match.type == FileType.Directory:
                files += self._in_folder(filesystem, match.path, address)
            elif not match.is_file:
                raise InputError(f"{given} is a pipe or a device. Save its contents to a file.")
            # The shell turns `dumps/*` into names, with the README among them.
            elif not _NOT_DATA.search(match.path):
                files.append(match)
        return (Source(address(f.path), f.size, f.mtime.astimezone(UTC)) for f in files)

    def _in_folder(
        self, filesystem: FileSystem, folder: str, address: Callable[[str], str]
    ) -> Iterator[FileInfo]:
        listed = filesystem.get_file_info(FileSelector(folder, recursive=True))
        files = {file.path: file for file in listed if file.is_file}
        # Dumps may be kept in the lake's own folder. Then only its tables are left out.
        is_in_lake = f"{address(folder)}/".startswith(self._lake)
        own = re.compile(re.escape(self._lake) + (f"[^/]+/(?:{BUILD}=|_)" if is_in_lake else ""))
        files = {path: file for path, file in files.items() if not own.match(address(path))}
        tables = {path.partition(_DELTA_LOG)[0] for path in files if _DELTA_LOG in path}
        for table in tables:
            if not _HIDDEN.search(table.removeprefix(folder)):
                for path in _delta_files(address(table)):
                    if f"{table}/{path}" not in files:
                        raise InputError(f"The Delta table {address(table)} lacks its file {path}.")
                    yield files[f"{table}/{path}"]
        in_tables = tuple(f"{table}/" for table in tables)
        for path, file in files.items():
            if path.startswith(in_tables) or is_stray(path.removeprefix(folder)):
                continue
            if format_of(path) in (None, "other") and not path.lower().endswith(".zip"):
                self.passed_over.add(address(path))
            else:
                yield file


def _glob(filesystem: FileSystem, pattern: str) -> list[str]:
    fixed, *wild = re.split(r"[^/]*[*?[]", pattern, maxsplit=1)
    matches = ArrowFSWrapper(filesystem).glob(pattern) if wild else []
    return [path for path in matches if not _HIDDEN.search(path.removeprefix(fixed))]


def _delta_files(address: str) -> list[str]:
    """The Parquet files of a table's latest version. A table of some lake gives none."""
    table = DeltaTable(address, storage_options=deltalake_options())
    if table.metadata().partition_columns == [BUILD]:
        return []
    is_mapped = table.metadata().configuration.get("delta.columnMapping.mode", "none") != "none"
    has_vectors = "deletionVectors" in (table.protocol().reader_features or ())
    if is_mapped or (has_vectors and table.deletion_vectors().read_all().num_rows):
        raise InputError(
            f"The Delta table {address} uses column mapping or deletion vectors, which cannot be "
            "read here. Export it as Parquet."
        )
    return [unquote(path) for path in live_files(table)]
