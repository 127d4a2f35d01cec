"""What the analyse step's Spark tasks do. They read and write the lake's files themselves."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds
from numpy.typing import NDArray

from dpe_spark.analyse.calendar import StoryUnit
from dpe_spark.analyse.changes import comparisons
from dpe_spark.analyse.contexts import ORDER, Coverage, by_person, context_rows
from dpe_spark.analyse.drift import OUTLINES, PANEL, Drift, outlines
from dpe_spark.analyse.namesakes import namesakes
from dpe_spark.analyse.profiles import profiles
from dpe_spark.analyse.sparse import Floats, Vectors
from dpe_spark.analyse.tables import CONTEXTS, PROFILES
from dpe_spark.analyse.wording import period_samples
from dpe_spark.lake.parcels import Channel, unwrap, wrap
from dpe_spark.lake.task_files import TaskFiles

# One person's windows can pass the 2 GB that a plain binary array holds.
_COLUMNS = {column.name: column.type for column in CONTEXTS.schema} | {"windows": pa.large_binary()}
_CONTEXTS = Channel("contexts", "task", pa.schema(_COLUMNS | {"task": pa.uint64()}))
_ARTICLES_PER_BATCH, _CONTEXTS_PER_GROUP = 2048, 8192
# A query reads one period's profiles, and skips the other row groups.
_PROFILES_PER_GROUP = 512


@dataclass(frozen=True)
class Scoring:
    weights: Floats
    min_articles: int

    def samples(self, person: Coverage) -> dict[int, Vectors]:
        return period_samples(person, self.weights, self.min_articles)


def send_contexts(
    streams: ds.Fragment, kinds: NDArray[np.int8], unit: StoryUnit, task_of: NDArray[np.int64]
) -> pa.Table:
    """Parcels of one file's contexts, each for the task that owns its people."""
    batches = streams.to_batches(
        batch_size=_ARTICLES_PER_BATCH, batch_readahead=0, use_threads=False
    )
    rows = pa.Table.from_batches([context_rows(articles, kinds, unit) for articles in batches])
    rows = rows.append_column("task", [task_of[rows["term_id"].to_numpy()]])
    return wrap(_CONTEXTS, rows, task_of.max() + 1)


def store_contexts(
    parcels: Iterator[pa.RecordBatch], files: TaskFiles, people: int, scoring: Scoring
) -> pa.Table:
    """Write some people's contexts and profiles, and give the outlines of those in the panel."""
    [rows] = unwrap(parcels, [_CONTEXTS])
    rows = rows.sort_by([(column, "ascending") for column in ORDER])
    bounds = range(_CONTEXTS_PER_GROUP, len(rows), _CONTEXTS_PER_GROUP)
    # Copied, not sliced: a slice keeps the whole column's offsets, which may not fit in 32 bits.
    files.write(CONTEXTS, map(rows.take, np.split(np.arange(len(rows)), bounds)))
    counted, panel = [PROFILES.schema.empty_table()], [OUTLINES.empty_table()]
    for person in by_person(rows.to_batches()):
        counted.append(profiles(person, people))
        if person.term_id < PANEL:
            panel.append(outlines(person.term_id, scoring.samples(person)))
    by_period = pa.concat_tables(counted).sort_by("period")
    files.write(PROFILES, [by_period], row_group=_PROFILES_PER_GROUP)
    return pa.concat_tables(panel).combine_chunks()


def findings(
    contexts: ds.Fragment, scoring: Scoring, drift: Drift, meanings: NDArray[np.float32]
) -> tuple[pa.Table, pa.Table]:
    """The comparisons and the rows of `namesakes` for the people in one file."""
    columns = ["term_id", "period", "story", "section", "windows"]
    compared, flags = [], []
    for person in by_person(contexts.to_batches(columns=columns, use_threads=False)):
        compared.append(comparisons(person.term_id, scoring.samples(person), drift))
        flags.append(namesakes(person, scoring.weights, meanings))
    return pa.concat_tables(compared).combine_chunks(), pa.concat_tables(flags).combine_chunks()
