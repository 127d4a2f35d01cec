"""What a step is given: its settings, the builds before it, and a way to read and write."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from dpe_spark.lake.journal import Build, Journal
from dpe_spark.lake.store import BUILD, NewFile, Store, Table
from dpe_spark.settings import Settings

if TYPE_CHECKING:
    import pyarrow as pa
    from pyspark.sql import DataFrame, SparkSession

    from dpe_spark.lake.task_files import TaskFiles

Result = TypeVar("Result")


@dataclass(frozen=True)
class StepContext:
    store: Store
    journal: Journal
    settings: Settings
    builds: Mapping[str, Build]
    """The earlier steps' builds, by step."""
    build: str
    """The id that this step writes under."""
    key: str
    """A digest of this step's inputs: the same in every attempt at the same work."""

    @property
    def spark(self) -> SparkSession:
        # Imported late: a step with nothing to do, or one for the driver alone, needs no Spark.
        from dpe_spark.lake.session import session_for

        ingest = self.builds.get("ingest")
        return session_for(self.store, ingest.facts["characters"] if ingest else None)

    def read(self, table: Table, builds: str | Sequence[str]) -> DataFrame:
        """Some builds' rows, as Delta's log lists them.

        Listing the files here spares the Spark job that replays the log, a second for each table.
        """
        return self.read_files(table, self.store.files(table, builds))

    def read_files(self, table: Table, files: Sequence[str]) -> DataFrame:
        from pyspark.sql.pandas.types import from_arrow_schema

        paths = [f"{self.store.root}/{path}" for path in files]
        return self.spark.read.schema(from_arrow_schema(table.schema)).parquet(*paths)

    def write(self, table: Table, frame: DataFrame, build: str | None = None) -> None:
        """Append to a table in one commit, under this step's id unless another is given."""
        from pyspark.sql import functions as F

        rows = frame.select(*table.schema.names, F.lit(build or self.build).alias(BUILD))
        writer = rows.write.format("delta").mode("append").partitionBy(BUILD)
        if not self.store.is_local:
            # The lease can pass to another run during the job. If that run has written the same
            # build meanwhile, Delta refuses this commit, which would repeat its rows.
            delta = self.store.delta_table(table.name)
            version = delta.version() + 1 if delta else 0
            writer = writer.options(txnAppId=build or self.build, txnVersion=version)
        self.store.before_commit()
        writer.save(self.store.address(table.name))

    def write_in_tasks(
        self, frame: DataFrame, work: Callable[[Iterator[pa.RecordBatch], TaskFiles], Result]
    ) -> list[Result]:
        """Run a function on each partition, and commit the files that it writes."""
        results, files = self.write_uncommitted(frame, work)
        self.store.commit(files)
        return results

    def write_uncommitted(
        self, frame: DataFrame, work: Callable[[Iterator[pa.RecordBatch], TaskFiles], Result]
    ) -> tuple[list[Result], list[NewFile]]:
        """Gives the result and the files of one attempt at each partition."""
        from dpe_spark.lake.frames import collect_partitions
        from dpe_spark.lake.task_files import TaskFiles

        root, build = self.store.root, self.build

        def task(batches: Iterator[pa.RecordBatch]) -> tuple[Result, TaskFiles]:
            files = TaskFiles(root, build)
            return work(batches, files), files

        done = collect_partitions(frame, task)
        return [result for result, _ in done], [file for _, own in done for file in own.written]
