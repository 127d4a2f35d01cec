"""Open a file as a stream of bytes or lines, unpacked and within the limits."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, TextIO

from xopen import xopen

from dpe_spark.ingest import limits
from dpe_spark.ingest.records import ENCODING_ADVICE, UnreadableFile
from dpe_spark.ingest.sources import Source, is_stray, locate

HEAD_BYTES = 1 << 20


@contextmanager
def unpacked(source: Source) -> Iterator[tuple[io.BufferedReader, str]]:
    """The file's bytes, of which `peek` shows the first `HEAD_BYTES`, and the name of its data."""
    filesystem, path = locate(source.address)
    with ExitStack() as stack:
        file = stack.enter_context(io.BufferedReader(filesystem.open_input_file(path)))
        if path.lower().endswith(".zip"):
            archive = stack.enter_context(zipfile.ZipFile(file))
            path = _only_member(archive)
            try:
                contents = stack.enter_context(archive.open(path))
            except RuntimeError as error:  # It needs a password, or a rare decompressor.
                raise UnreadableFile(f"{error}. Unpack it first") from None
        else:
            contents = stack.enter_context(xopen(file, "rb", threads=0))
        most = max(limits.UNPACKING_RATIO * source.size, limits.UNPACKING_ALLOWANCE)
        yield io.BufferedReader(_Capped(contents, min(most, limits.FILE_BYTES)), HEAD_BYTES), path


def lines(text: TextIO) -> Iterator[str]:
    number = 1
    try:
        for line in iter(partial(text.readline, limits.RECORD_CHARACTERS + 1), ""):
            if len(line) > limits.RECORD_CHARACTERS:
                raise UnreadableFile(
                    f"a line is over the limit of {limits.RECORD_CHARACTERS:,} characters"
                )
            yield line
            number += 1
    except UnicodeDecodeError as error:
        number += error.object[: error.start].count(b"\n")  # The decoder reads ahead.
        raise UnreadableFile(
            f"line {number:,} is not {text.encoding} text. If it is damaged, mend it. "
            f"If the whole file has another encoding, {ENCODING_ADVICE}"
        ) from None


def _only_member(archive: zipfile.ZipFile) -> str:
    members = [m.filename for m in archive.infolist() if not (m.is_dir() or is_stray(m.filename))]
    if len(members) != 1:
        raise UnreadableFile(f"it holds {len(members)} files. Unpack it, and name the folder")
    return members[0]


class _Capped(io.RawIOBase):
    def __init__(self, stream: Any, most: int) -> None:
        self._stream, self._most, self._read = stream, most, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._stream.readinto(buffer)
        except Exception as error:  # Each decompressor has errors of its own.
            raise OSError(error) from error
        self._read += count
        if self._read > self._most:
            raise UnreadableFile(
                f"it unpacks to over {self._most:,} bytes, the limit for a file of its size"
            )
        return count
