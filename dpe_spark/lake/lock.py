"""One writer at a time."""

import getpass
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from dpe_spark.errors import InputError, LakeBusyError
from dpe_spark.lake.store import Store


@contextmanager
def writing(store: Store) -> Iterator[None]:
    """Hold the lake, or say at once who does. The system frees the lock of a dead process."""
    root = Path(store.root)
    try:
        root.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the lake {root}: {error.strerror}.") from None
    holder = root / "_holder"
    try:
        with FileLock(root / "_lock", blocking=False):
            holder.write_text(
                f"{getpass.getuser()} on {socket.gethostname()}, process {os.getpid()}, "
                f"since {datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC"
            )
            yield
    except Timeout:
        raise LakeBusyError(f"{root} is held by {holder.read_text()}.") from None
