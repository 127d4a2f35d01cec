"""Hold a lake on an object store, which has no locks.

A run writes a file of its own and then lists the folder. Of two that overlap, at least one sees
the other and gives way. A holder that renews in good time does not look, so it keeps the lake.
Ages come from the store's clock, so machines need not agree on the time.
"""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pyarrow.fs import FileSelector, FileSystem, FileType

from dpe_spark.errors import LakeBusyError

HEARTBEAT_SECONDS = 10.0
EXPIRY_SECONDS = 50.0


class Lease:
    def __init__(self, filesystem: FileSystem, root: str, holder: str) -> None:
        self._filesystem, self._holder = filesystem, holder
        self._folder = f"{root}/_leases"
        self._path = f"{self._folder}/{uuid.uuid4().hex}"
        self._renewing = threading.Lock()
        self._claimed = 0.0

    @contextmanager
    def held(self) -> Iterator[None]:
        stop = threading.Event()
        heartbeat = threading.Thread(target=self._beat, args=[stop], daemon=True)
        self._filesystem.create_dir(self._folder)
        self._claim()
        heartbeat.start()
        try:
            yield
        finally:
            stop.set()
            heartbeat.join()
            self._delete(self._path)

    def renew(self) -> None:
        """Raises if this run fell silent for so long that another took the lake."""
        with self._renewing:
            if self._filesystem.get_file_info(self._path).type == FileType.NotFound:
                raise LakeBusyError("This run's lease on the lake expired, and another took over.")
            self._claim()

    def _claim(self) -> None:
        began = time.time()  # The monotonic clock stops while a machine sleeps.
        with self._filesystem.open_output_stream(self._path) as file:
            file.write(self._holder.encode())
        if not 0 <= time.time() - self._claimed <= EXPIRY_SECONDS / 2:
            self._give_way_to_others()
        self._claimed = began

    def _give_way_to_others(self) -> None:
        now = self._filesystem.get_file_info(self._path).mtime
        for other in self._filesystem.get_file_info(FileSelector(self._folder)):
            if other.path == self._path:
                continue
            if (now - other.mtime).total_seconds() > EXPIRY_SECONDS:
                self._delete(other.path)
                continue
            with (
                suppress(FileNotFoundError),
                self._filesystem.open_input_stream(other.path) as file,
            ):
                holder = file.read().decode()
                self._delete(self._path)
                raise LakeBusyError(f"The lake is held by {holder}.")

    def _beat(self, stop: threading.Event) -> None:
        while not stop.wait(HEARTBEAT_SECONDS):
            # A missed beat is harmless, and a lost lease stops the run at its next commit.
            with suppress(OSError, LakeBusyError):
                self.renew()

    def _delete(self, path: str) -> None:
        with suppress(OSError):  # it expires by itself
            self._filesystem.delete_file(path)
