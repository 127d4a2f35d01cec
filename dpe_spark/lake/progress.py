"""Show that long work is moving, and say in a line why it failed."""

import logging
import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from dpe_spark.errors import DpeError

log = logging.getLogger(__name__)

_REPORT_SECONDS = 20
# Faults of the machines and services around a run. Any other is a bug, and keeps its traceback.
_OUTSIDE_PACKAGES = {"py4j", "pyspark", "_internal", "deltalake"}
_NAMED_CAUSE = re.compile(r"^(?:Caused by: |: )?[\w.$]+(?:Error|Exception): .+", re.MULTILINE)


@contextmanager
def watched(step: str) -> Iterator[None]:
    done = threading.Event()
    threading.Thread(target=_report, args=[step, done], daemon=True).start()
    try:
        yield
    except Exception as error:
        package = type(error).__module__.partition(".")[0]
        if package not in _OUTSIDE_PACKAGES and not isinstance(error, OSError | MemoryError):
            raise
        raise DpeError(
            f"The {step} step failed: {_root_cause(error)}\n"
            "Finished work is saved, and the next run goes on from it."
        ) from error
    finally:
        done.set()


def _root_cause(error: Exception) -> str:
    try:
        message = str(error)
    except Exception:  # Py4J asks the JVM for the message
        return "Spark's JVM has stopped."
    causes = _NAMED_CAUSE.findall(message) or [message.strip().partition("\n")[0] or repr(error)]
    return causes[-1].removeprefix("Caused by").removeprefix(": ")


def _report(step: str, done: threading.Event) -> None:
    began = time.monotonic()
    while not done.wait(_REPORT_SECONDS):
        with suppress(Exception):  # Spark may be starting or stopping
            log.info("%s: %.0f s%s", step, time.monotonic() - began, _tasks_done())


def _tasks_done() -> str:
    pyspark: Any = sys.modules.get("pyspark")
    if not (context := pyspark and pyspark.SparkContext._active_spark_context):
        return ""
    tracker = context.statusTracker()
    stages = [tracker.getStageInfo(stage) for stage in tracker.getActiveStageIds()]
    return "".join(f", {s.numCompletedTasks} of {s.numTasks} tasks" for s in stages)
