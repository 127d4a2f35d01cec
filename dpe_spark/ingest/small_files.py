"""Read the short lists and tables that users write by hand."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dpe_spark.errors import InputError
from dpe_spark.ingest.columns import Header
from dpe_spark.ingest.csv_files import read_csv
from dpe_spark.ingest.records import Record, UnreadableFile


@contextmanager
def text_of(path: Path) -> Iterator[str]:
    """An `UnreadableFile` raised in the block reaches the user under the file's name."""
    try:
        yield path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"Cannot read {path}: it is not UTF-8 text. Save it as that.") from None
    except UnreadableFile as error:
        raise InputError(f"Cannot read {path}: {error}.") from None


def table_rows(text: str, header: Header) -> Iterator[Record]:
    """One bad row refuses the table."""
    # A short last row is not taken for a file that was cut off.
    for record in read_csv(io.StringIO(text + "\n"), header):
        if record.fault:
            raise UnreadableFile(f"line {record.position} has {record.fault}")
        yield record
