"""Keep what the pass over the texts finds, so that a rerun reads only stretches that changed."""

from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from dpe_spark import __version__
from dpe_spark.ingest.texts import TEXT_KEY, Texts, by_stretch, current_articles
from dpe_spark.lake.context import StepContext
from dpe_spark.lake.journal import digest
from dpe_spark.lake.parcels import wrap
from dpe_spark.lake.task_files import TaskFiles
from dpe_spark.link.flow import collection_paused
from dpe_spark.link.linker import READ, Linker
from dpe_spark.link.tables import READINGS, READINGS_USED
from dpe_spark.tag.job import with_tags

_ABOUT = ("id", "month", "day", "section")


def read_articles(context: StepContext, linker: Linker, tasks: int) -> tuple[DataFrame, int]:
    """The parcels that all the current articles send to so many tasks, and how many were read."""
    local = F.from_utc_timestamp("published", context.settings.timezone.key)
    articles = current_articles(context).withColumn("day", F.unix_date(F.to_date(local)))
    contents = F.bit_xor(F.xxhash64(*_ABOUT, "text_hash")).alias("contents")
    sizes = F.count("*").alias("articles"), F.sum("characters").alias("characters")
    stretches = articles.groupBy("stretch").agg(contents, *sizes).collect()

    how = __version__, context.builds["tag"].facts["tagger"], linker.reading_identity(), tasks
    keys = {row.stretch: digest(how, row.contents, row.articles) for row in stretches}
    stored = context.store.bytes_by_build(READINGS)
    unread = [row for row in stretches if keys[row.stretch] not in stored]
    if unread:
        wanted = articles.where(f"stretch IN ({','.join(str(row.stretch) for row in unread)})")
        tagged = with_tags(context, wanted.select(*_ABOUT, *TEXT_KEY))
        shares = by_stretch(tagged, sum(row.characters for row in unread))
        _store_readings(context, shares, linker, tasks, keys)
    context.store.append(READINGS_USED, context.build, pa.table({"key": list(keys.values())}))
    return context.read(READINGS, list(keys.values())), sum(row.articles for row in unread)


def _store_readings(
    context: StepContext, articles: DataFrame, linker: Linker, tasks: int, keys: dict[int, str]
) -> None:
    texts = Texts.of(context)

    def read(share: Iterator[pa.RecordBatch], files: TaskFiles) -> None:
        for stretch, batches in texts.stretches(share):
            with collection_paused():
                sent = [found for batch in batches for found in linker.read(batch)]
            parcels = (
                wrap(channel, channel.gather(channel.conform(s[channel]) for s in sent), tasks)
                for channel in READ
                if channel in sent[0]
            )
            files.write(READINGS, parcels, build=keys[stretch], compression="snappy")

    context.write_in_tasks(articles, read)
