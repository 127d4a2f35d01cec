"""The link step on Spark."""

from contextlib import closing

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from dpe_spark.ingest.texts import with_text
from dpe_spark.lake.context import StepContext
from dpe_spark.lake.frames import task_count
from dpe_spark.lake.journal import Facts
from dpe_spark.link import appearances, people
from dpe_spark.link.articles import TAGGED
from dpe_spark.link.channels import ARTICLES, FINAL_OMISSIONS, KEPT_SPANS, LINKS, USES
from dpe_spark.link.linker import READ, Linker
from dpe_spark.link.overrides import read_overrides
from dpe_spark.link.parcels import SparkFlow
from dpe_spark.link.rules import Omission
from dpe_spark.link.tables import MENTIONS, OMISSIONS, PEOPLE
from dpe_spark.settings import Settings
from dpe_spark.tag.job import tagged_articles

# About 750,000 mentions and two million sentences.
_CHARACTERS_PER_TASK = 250_000_000


def fingerprint(settings: Settings) -> str:
    return read_overrides(settings.linking.overrides).model_dump_json()


def run(context: StepContext) -> Facts:
    settings = context.settings.linking
    if settings.rules == "none":
        return {"mentions": 0, "linked": 0, "people": 0}
    linker = Linker(settings, read_overrides(settings.overrides))
    characters = context.builds["ingest"].facts["characters"]
    with closing(SparkFlow(task_count(context.spark, characters, _CHARACTERS_PER_TASK))) as flow:
        flow.start(_tagged_texts(context), linker.read, READ)
        for stage in linker.stages():
            flow.run(stage)
        for table, function, inputs in (
            (MENTIONS, appearances.mentions, (ARTICLES, KEPT_SPANS, LINKS)),
            (PEOPLE, people.people, (USES,)),
            (OMISSIONS, pa.table, (FINAL_OMISSIONS,)),
        ):
            context.write(table, flow.finish(function, inputs, table.schema))
    return _facts(context)


def _tagged_texts(context: StepContext) -> DataFrame:
    local = F.from_utc_timestamp("published", context.settings.timezone.key)
    articles = tagged_articles(context).withColumn("day", F.unix_date(F.to_date(local)))
    return with_text(context, articles).select(*TAGGED.names)


def _facts(context: StepContext) -> Facts:
    """Counted from what was written, in one action."""
    by_rule = context.read(MENTIONS, context.build).groupBy("rule")
    by_reason = context.read(OMISSIONS, context.build).groupBy("reason")
    articles = F.when(F.col("reason") == Omission.DUPLICATE.value, F.count_distinct("article_id"))
    counts = by_rule.agg(F.count("*"), F.count("person_id")).union(
        by_reason.agg(articles.otherwise(F.count("*")), F.sum(F.col("end") - F.col("start")))
    )
    rules = {rule: (count, part) for rule, count, part in sorted(counts.collect())}
    duplicates, passages, credits = (
        rules.pop(reason, (0, 0))
        for reason in (Omission.DUPLICATE, Omission.REPEATED, Omission.CREDIT)
    )
    return {
        "mentions": sum(count for count, _ in rules.values()),
        "linked": sum(linked for _, linked in rules.values()),
        "people": context.store.dataset(PEOPLE, context.build).count_rows(),
        "mentions_by_rule": {rule: count for rule, (count, _) in rules.items()},
        "duplicate_articles": duplicates[0],
        "duplicate_characters": duplicates[1],
        "repeated_passages": passages[0],
        "repeated_characters": passages[1],
        "credits": credits[0],
    }
