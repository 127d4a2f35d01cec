"""Free the space that no model needs, and erase withdrawn articles."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from deltalake import DeltaTable, WriterProperties
from pyarrow.fs import FileSelector, FileType

from dpe_spark.ask.lake import open_lake
from dpe_spark.count.drafts import DRAFTS
from dpe_spark.ingest.stored import withdrawn_ids, withdrawn_rejects
from dpe_spark.ingest.tables import ARTICLES, RECORDS
from dpe_spark.lake.journal import Journal, Run
from dpe_spark.lake.lock import writing
from dpe_spark.lake.progress import watched
from dpe_spark.lake.store import BUILD, Store, build_of, live_files
from dpe_spark.link.tables import READINGS_USED

# Rows under any other key, such as a tagger's fingerprint, belong to no step and stay.
_BUILD_ID = re.compile(r"[0-9a-f]{16}")
# What names an article in a table, if not `article_id`. A reject may have only its place.
_ARTICLE_KEYS = {
    ARTICLES.name: "id",
    RECORDS.name: """coalesce(id, "read" || '/' || CAST("position" AS VARCHAR))""",
}
_SMALL_ROW_GROUPS = WriterProperties(max_row_group_size=1024, compression="ZSTD")


def vacuum(lake: str | Path) -> int:
    """Keep each model as it answers now, with every revision and tag. Gives the bytes freed."""
    open_lake(lake)  # refuses a folder that is no lake, before anything is written to it
    with writing(lake) as store, watched("vacuum"):
        journal, size = Journal(store), _size(store)
        newest_ingest = journal.last_build("ingest")
        assert newest_ingest is not None
        runs = list(_runs_of_models(journal))
        builds = [newest_ingest, *(build for run in runs for build in run.builds.values())]
        kept = {build.id for build in builds}
        # The journal goes first, so that a vacuum cut short lists no build that has lost rows.
        journal.keep_only(kept)
        # Of a replaced ingest, only the records are still in use.
        with_records = {id for build in builds for id in build.facts.get("record_builds", ())}
        withdrawn = withdrawn_ids(store, newest_ingest).to_pylist()
        kept.update(_clean_readings(store, runs, len(withdrawn)))
        rejects = withdrawn_rejects(store, newest_ingest, list(with_records))
        withdrawn += [f"{row['read']}/{row['position']}" for row in rejects.to_pylist()]

        for name in _folders(store):
            needed = {RECORDS.name: with_records, DRAFTS.name: set()}.get(name, kept)
            if not (table := store.delta_table(name)):
                _delete_uncommitted(store, name, needed)
            elif table.metadata().partition_columns == [BUILD]:
                _clean(store, name, table, needed, withdrawn)
        return max(0, size - _size(store))


def _runs_of_models(journal: Journal) -> Iterator[Run]:
    for model in {run.model for run in journal.runs}:
        last = journal.last_run(model=model), journal.last_run(model=model, step="train")
        yield from filter(None, last)


def _clean_readings(store: Store, runs: Iterable[Run], withdrawn: int) -> list[str]:
    """Those of runs since the last withdrawal. Older ones may hold names from its articles."""
    since = (run.builds for run in runs if run.builds["ingest"].facts["withdrawn"] == withdrawn)
    links = [builds["link"].id for builds in since if "link" in builds]
    return store.read(READINGS_USED, links)["key"].to_pylist()


def _clean(
    store: Store, name: str, table: DeltaTable, kept: set[str], withdrawn: list[str]
) -> None:
    builds_held = {build_of(path) for path in live_files(table)}
    _delete(store, table, BUILD, filter(_BUILD_ID.fullmatch, builds_held - kept))
    if name in _ARTICLE_KEYS or any(f.name == "article_id" for f in table.schema().fields):
        _delete(store, table, _ARTICLE_KEYS.get(name, "article_id"), withdrawn)
    store.before_commit()
    table.vacuum(0, dry_run=False, enforce_retention_duration=False, full=True)


def _delete_uncommitted(store: Store, name: str, kept: set[str]) -> None:
    """A run that was killed before a table's first commit leaves files and no log."""
    for folder in _folders(store, name):
        column, _, build = folder.partition("=")
        if column == BUILD and _BUILD_ID.fullmatch(build) and build not in kept:
            store.discard(name, build)


def _folders(store: Store, *path: str) -> list[str]:
    filesystem, root = store.location
    entries = filesystem.get_file_info(FileSelector("/".join([root, *path])))
    return [entry.base_name for entry in entries if entry.type == FileType.Directory]


def _delete(store: Store, table: DeltaTable, key: str, values: Iterable[str]) -> None:
    if literals := ["'" + value.replace("'", "''") + "'" for value in values]:
        store.before_commit()
        table.delete(f"{key} IN ({', '.join(literals)})", _SMALL_ROW_GROUPS)


def _size(store: Store) -> int:
    filesystem, root = store.location
    files = filesystem.get_file_info(FileSelector(root, recursive=True))
    return sum(file.size for file in files if file.is_file)
