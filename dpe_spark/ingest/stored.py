"""What an ingest build holds, with no JVM."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.ingest.tables import ARTICLES, FILES, RECORDS, WITHDRAWN
from dpe_spark.lake.journal import Build
from dpe_spark.lake.store import Store

_ARTICLE_COLUMNS = ("id", "published", "modified", "section", "title", "characters", "source")
# Around a quoted value, which may hold any separator, and around a bare one.
_VALUE_EDGES = '"', r'\s*(?:":|["{},;|\t\n])\s*'


def articles(store: Store, build: Build) -> pa.Table:
    """The current revision of each article, oldest first."""
    rows = store.read(ARTICLES, build.id, _ARTICLE_COLUMNS)
    return rows.sort_by([("published", "ascending"), ("id", "ascending")])


def rejects(store: Store, build: Build, *, with_records: bool = True) -> pa.Table:
    """The records that were set aside. A file that failed also has a row with no position."""
    files = store.read(FILES, build.id)
    with_rejects = files.filter(pc.field("rejected") > 0)
    # A column with no chunks would lose its type in `isin`.
    readings = with_rejects["read"].combine_chunks()
    is_reject = pc.field("reason").is_valid() & pc.field("read").isin(readings)
    is_withdrawn = pc.field("id").isin(withdrawn_ids(store, build))
    columns = ["source", "position", "reason", *["text"] * with_records]
    record_builds = with_rejects["records"].to_pylist()
    records = store.read(RECORDS, record_builds, [*columns, "read"], is_reject & ~is_withdrawn)
    if len(hidden := withdrawn_rejects(store, build, record_builds)):
        records = records.join(hidden, hidden.column_names, join_type="left anti")
    failed = files.filter(pc.field("failure").is_valid())
    failures = pa.table({"source": failed["source"], "reason": failed["failure"]})
    rows = pa.concat_tables([records, failures], promote_options="default")
    # A file that has grown is read again from its start, and repeats its rejects.
    distinct = rows.group_by(columns).aggregate([])
    distinct = distinct.rename_columns({"text": "record"} if with_records else {})
    return distinct.sort_by([("source", "ascending"), ("position", "ascending")])


def withdrawn_rejects(store: Store, build: Build, record_builds: Sequence[str]) -> pa.Table:
    """The `read` and `position` of rejects with no id, where a value is a withdrawn id."""
    ids = withdrawn_ids(store, build)
    builds = record_builds if len(ids) else []
    rows = store.read(RECORDS, builds, ["read", "position", "text"], pc.field("id").is_null())
    texts, found = pc.replace_substring(rows["text"], "\\/", "/"), []
    for edge in _VALUE_EDGES:
        values = pc.split_pattern_regex(texts, edge)
        holders = pc.list_parent_indices(values).filter(pc.is_in(pc.list_flatten(values), ids))
        found.append(rows.select(["read", "position"]).take(holders))
    return pa.concat_tables(found)


def withdrawn_ids(store: Store, build: Build) -> pa.Array:
    return store.read(WITHDRAWN, build.id)["id"].combine_chunks()
