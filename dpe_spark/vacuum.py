"""Free the space that no model needs, and erase withdrawn articles."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from deltalake import DeltaTable, WriterProperties
from pyarrow.fs import FileSelector, FileType

from dpe_spark.ask.lake import open_lake
from dpe_spark.ingest.stored import withdrawn_ids
from dpe_spark.ingest.tables import ARTICLES, RECORDS
from dpe_spark.lake.journal import Build, Journal
from dpe_spark.lake.lock import writing
from dpe_spark.lake.progress import watched
from dpe_spark.lake.store import BUILD, Store, build_of, live_files

# Rows under any other key, such as a tagger's fingerprint, belong to no step and stay.
_BUILD_ID = re.compile(r"[0-9a-f]{16}")
_SMALL_ROW_GROUPS = WriterProperties(max_row_group_size=1024, compression="ZSTD")


def vacuum(lake: str | Path) -> int:
    """Keep each model as it answers now, with every revision and tag. Gives the bytes freed."""
    open_lake(lake)  # refuses a folder that is no lake, before anything is written to it
    with writing(lake) as store, watched("vacuum"):
        journal, size = Journal(store), _size(store)
        newest_ingest = journal.last_build("ingest")
        assert newest_ingest is not None
        builds = [newest_ingest, *_builds_of_models(journal)]
        kept = {build.id for build in builds}
        # The journal goes first, so that a vacuum cut short lists no build that has lost rows.
        journal.keep_only(kept)
        kept.update(*(build.facts.get("record_builds", ()) for build in builds))
        withdrawn = withdrawn_ids(store, newest_ingest).to_pylist()

        for name, table in _tables(store):
            builds_held = {build_of(path) for path in live_files(table)}
            _delete(store, table, BUILD, filter(_BUILD_ID.fullmatch, builds_held - kept))
            article_column = "id" if name in (RECORDS.name, ARTICLES.name) else "article_id"
            if any(field.name == article_column for field in table.schema().fields):
                _delete(store, table, article_column, withdrawn)
            store.before_commit()
            table.vacuum(0, dry_run=False, enforce_retention_duration=False, full=True)
        return max(0, size - _size(store))


def _builds_of_models(journal: Journal) -> Iterator[Build]:
    for model in {run.model for run in journal.runs}:
        for run in (journal.last_run(model=model), journal.last_run(model=model, step="train")):
            yield from run.builds.values() if run else ()


def _tables(store: Store) -> Iterator[tuple[str, DeltaTable]]:
    filesystem, root = store.location
    for entry in filesystem.get_file_info(FileSelector(root)):
        table = store.delta_table(entry.base_name) if entry.type == FileType.Directory else None
        if table and table.metadata().partition_columns == [BUILD]:
            yield entry.base_name, table


def _delete(store: Store, table: DeltaTable, column: str, values: Iterable[str]) -> None:
    if literals := ["'" + value.replace("'", "''") + "'" for value in values]:
        store.before_commit()
        table.delete(f"{column} IN ({', '.join(literals)})", _SMALL_ROW_GROUPS)


def _size(store: Store) -> int:
    filesystem, root = store.location
    files = filesystem.get_file_info(FileSelector(root, recursive=True))
    return sum(file.size for file in files if file.is_file)
