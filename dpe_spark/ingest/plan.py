"""Decide what an ingest run has to do, and whether it went well. Nothing here needs Spark."""

import json
import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dpe_spark.errors import InputError
from dpe_spark.ingest.small_files import text_of
from dpe_spark.ingest.sources import Source, exists, is_unchanged, list_sources
from dpe_spark.ingest.stored import withdrawn_ids
from dpe_spark.ingest.tables import FILES
from dpe_spark.lake.journal import Build
from dpe_spark.lake.store import Store
from dpe_spark.settings import Settings

log = logging.getLogger(__name__)

Reading = dict[str, Any]
"""A row of `FILES`."""

_FAILURES_SHOWN = 10


@dataclass(frozen=True)
class Plan:
    """False if nothing changes."""

    last: Build | None
    to_read: dict[Source, str]
    """Each file, with the settings to read it by as JSON."""
    earlier: list[Reading]
    newly_withdrawn: set[str]
    timezone_changed: bool

    def __bool__(self) -> bool:
        return bool(self.to_read or self.newly_withdrawn or self.timezone_changed)


def plan(
    store: Store,
    last: Build | None,
    settings: Settings,
    inputs: Sequence[str],
    remove: Path | None = None,
) -> Plan:
    earlier = store.read(FILES, last.id).to_pylist() if last else []
    done = {source_of(r): r["settings"] for r in earlier if not r["failure"]}
    sources = list_sources(inputs, store.root)
    if not last and not sources:
        raise InputError(f"Found no JSON, CSV, Parquet or Delta files in {', '.join(inputs)}.")
    timezone_changed = last is not None and last.facts["timezone"] != settings.timezone.key
    if timezone_changed:
        sources += _still_there(done.keys() - set(sources))
    _warn_of_failures(earlier, sources)

    # A file keeps the settings that it was last read by, until the user gives others.
    latest = {source.address: how for source, how in done.items()}
    overlaid = {how: _overlay(how, settings) for how in {*latest.values(), "{}"}}
    wanted = {source: overlaid[latest.get(source.address, "{}")] for source in sources}
    to_read = {source: how for source, how in wanted.items() if done.get(source) != how}
    settings_changed = any(latest.get(s.address, how) != how for s, how in to_read.items())
    if settings_changed and last and last.facts["withdrawn"]:
        log.warning(
            "Files are read again with other settings, which can change their articles' ids. "
            "Withdraw again any article whose id came from its date, title and text."
        )
    withdrawn = withdrawn_ids(store, last).to_pylist() if last and remove else []
    return Plan(
        last,
        to_read=to_read,
        earlier=earlier,
        newly_withdrawn=_read_ids(remove).difference(withdrawn) if remove else set(),
        timezone_changed=timezone_changed,
    )


def failure(store: Store, build: Build, *, is_new: bool) -> InputError | None:
    """A file's failure counts only in the run that read it."""
    readings = store.read(FILES, build.id, ["records", "failure"]).to_pylist() if is_new else []
    failures = [r["failure"] for r in readings if r["failure"] and r["records"] == build.id]
    if more := len(failures[_FAILURES_SHOWN:]):
        failures = [*failures[:_FAILURES_SHOWN], f"{more:,} more files failed: see lake.rejects()."]
    if failures:
        return InputError("\n".join(failures))
    if not build.facts["articles"]:
        return InputError(
            "The lake holds no articles: the files were empty, or all that they held was set "
            "aside or withdrawn. lake.rejects() gives the reasons."
        )
    return None


def source_of(reading: Reading) -> Source:
    return Source(reading["source"], reading["size"], reading["file_modified"])


def _overlay(earlier: str, settings: Settings) -> str:
    given = settings.ingest.model_dump(exclude_unset=True)
    ingest = json.loads(earlier).get("ingest", {}) | given
    merged = Settings.model_validate({"timezone": settings.timezone, "ingest": ingest})
    choices = merged.ingest.model_dump(exclude_defaults=True)
    return json.dumps({"timezone": settings.timezone.key, "ingest": choices}, separators=(",", ":"))


def _still_there(sources: set[Source]) -> list[Source]:
    """A new time zone moves the dates that have no offset, so earlier files are read again."""
    there = sorted(filter(is_unchanged, sources), key=lambda source: source.address)
    if gone := len(sources) - len(there):
        log.warning(
            f"{gone:,} earlier files are gone or changed. Any dates without an offset in them "
            "stay as they were first read."
        )
    return there


def _warn_of_failures(earlier: list[Reading], to_read: Iterable[Source]) -> None:
    """Such a file cannot stop every later run, since it may have been named by mistake."""
    failed = {reading["source"] for reading in earlier if reading["failure"]}
    if left := sorted(filter(exists, failed - {source.address for source in to_read})):
        log.warning(
            f"The lake lacks {len(left):,} files that failed in an earlier run, such as {left[0]}. "
            "Mend them and name them again, or move them away. lake.rejects() gives the causes."
        )


def _read_ids(path: Path) -> set[str]:
    with text_of(path) as text:
        return {line.strip().strip('"') for line in text.splitlines()} - {""}
