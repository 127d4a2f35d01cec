"""The tag step on Spark: tag the texts that this tagger has not seen, saving as it goes."""

import logging
import math
from itertools import pairwise

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from dpe_spark.ingest.texts import current_articles, distinct_texts, hash_prefix, texts_of
from dpe_spark.lake.context import StepContext
from dpe_spark.lake.journal import Facts
from dpe_spark.settings import Settings
from dpe_spark.settings.tag import Tagging
from dpe_spark.tag.engines import ENGINES, tagger_fingerprint
from dpe_spark.tag.tables import TAGS

log = logging.getLogger(__name__)


def fingerprint(settings: Settings) -> str:
    return tagger_fingerprint(settings.tagging)


def run(context: StepContext) -> Facts:
    return tag_articles(context, current_articles(context), context.settings.tagging)


def tag_articles(context: StepContext, articles: DataFrame, tagging: Tagging) -> Facts:
    """See that `tags` has a row from this tagger for the text of each of the articles."""
    engine, tagger = ENGINES[tagging.engine], tagger_fingerprint(tagging)
    pending = distinct_texts(articles.join(context.read(TAGS, tagger), "text_hash", "left_anti"))
    prefix = hash_prefix()
    totals = pending.agg(F.count("*"), F.sum("characters"), F.min(prefix), F.max(prefix))
    texts, characters, lowest, highest = totals.collect()[0]
    cores = context.spark.sparkContext.defaultParallelism
    commits = math.ceil((characters or 0) / (engine.characters_per_commit * cores))
    log.info(f"Tagging {texts:,} new texts with {tagging.engine}")

    # Texts are stored in order of hash, so each commit reads only its own range of them.
    bounds = [f"{lowest + (highest - lowest) * n // commits:08x}" for n in range(commits)]
    for done, (low, high) in enumerate(pairwise([*bounds, "g"]), 1):
        in_range = (F.col("text_hash") >= low) & (F.col("text_hash") < high)
        share = texts_of(context, pending.where(in_range), characters // commits)
        context.write(TAGS, engine.tag(share, tagging), tagger)
        if commits > 1:
            log.info(f"Tagged and saved {done / commits:.0%}")
    return {"tagger": tagger, "texts_tagged": texts, "characters_tagged": characters or 0}


def with_tags(context: StepContext, articles: DataFrame) -> DataFrame:
    """Add the `starts` and `ends` of the articles' names."""
    return articles.join(context.read(TAGS, context.builds["tag"].facts["tagger"]), "text_hash")
