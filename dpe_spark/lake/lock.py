"""One writer at a time."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from dpe_spark.errors import InputError, LakeBusyError
from dpe_spark.lake.lease import Lease
from dpe_spark.lake.store import Store


@contextmanager
def writing(address: str | Path) -> Iterator[Store]:
    """Hold the lake, or say at once who does."""
    store = Store(address)
    holder = (
        f"process {os.getpid()} on {socket.gethostname()}, "
        f"since {datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC"
    )
    if store.is_local:
        with _file_lock(Path(store.root), holder):
            yield store
    else:
        lease = Lease(*store.location, holder)
        with lease.held():
            store.before_commit = lease.renew
            yield store


@contextmanager
def _file_lock(root: Path, holder: str) -> Iterator[None]:
    """The system frees the lock of a process that dies."""
    note = root / "_holder"
    try:
        root.mkdir(parents=True, exist_ok=True)
        note.touch()
        lock = FileLock(root / "_lock").acquire(blocking=False)
    except Timeout:
        raise LakeBusyError(f"The lake is held by {note.read_text()}.") from None
    except OSError as error:
        raise InputError(f"Cannot write to the lake {root}: {error.strerror}.") from None
    with lock:
        note.write_text(holder)
        yield
