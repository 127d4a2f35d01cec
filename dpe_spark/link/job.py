"""The link step on Spark."""

from contextlib import closing

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from dpe_spark.ingest.texts import with_text
from dpe_spark.lake.context import StepContext
from dpe_spark.lake.frames import task_count
from dpe_spark.lake.journal import Facts
from dpe_spark.link import appearances, people
from dpe_spark.link.articles import TAGGED
from dpe_spark.link.channels import ARTICLES, KEPT_SPANS, LINKS, USES
from dpe_spark.link.linker import Linker
from dpe_spark.link.parcels import SparkFlow
from dpe_spark.link.tables import MENTIONS, PEOPLE
from dpe_spark.tag.job import tagged_articles

# About 750,000 mentions and two million sentences.
_CHARACTERS_PER_TASK = 250_000_000


def run(context: StepContext) -> Facts:
    if context.settings.linking.rules == "none":
        return {"mentions": 0, "linked": 0, "people": 0}
    linker = Linker()
    characters = context.builds["ingest"].facts["characters"]
    with closing(SparkFlow(task_count(context.spark, characters, _CHARACTERS_PER_TASK))) as flow:
        flow.start(_tagged_texts(context), linker.read, linker.outputs)
        for stage in linker.stages():
            flow.run(stage)
        mentions = flow.finish(appearances.mentions, (ARTICLES, KEPT_SPANS, LINKS), MENTIONS.schema)
        context.write(MENTIONS, mentions)
        context.write(PEOPLE, flow.finish(people.people, (USES,), PEOPLE.schema))
    return _facts(context)


def _tagged_texts(context: StepContext) -> DataFrame:
    local = F.from_utc_timestamp("published", context.settings.timezone.key)
    articles = tagged_articles(context).withColumn("day", F.unix_date(F.to_date(local)))
    return with_text(context, articles).select(*TAGGED.names)


def _facts(context: StepContext) -> Facts:
    mentions = context.read(MENTIONS, context.build)
    rules = mentions.groupBy("rule").agg(F.count("*"), F.count("person_id")).collect()
    return {
        "mentions": sum(count for _, count, _ in rules),
        "linked": sum(linked for _, _, linked in rules),
        "people": context.store.dataset(PEOPLE, context.build).count_rows(),
        "mentions_by_rule": {rule: count for rule, count, _ in sorted(rules)},
    }
