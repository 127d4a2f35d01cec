"""How later steps get at the current articles and their texts, on Spark."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from dpe_spark.ingest.tables import ARTICLES, RECORDS
from dpe_spark.lake.context import StepContext

RECORD_KEY = ["text_hash", "read", "position"]


def current_articles(context: StepContext) -> DataFrame:
    return context.read(ARTICLES, context.builds["ingest"].id)


def with_text(context: StepContext, articles: DataFrame, where: Column | None = None) -> DataFrame:
    """Add `text` to rows that have `RECORD_KEY`. Do it last, so that texts move at most once.

    A condition on `text_hash` in `where` skips the row groups outside it.
    """
    records = context.read(RECORDS, context.builds["ingest"].facts["record_builds"])
    texts = records.where(F.lit(True) if where is None else where).select(*RECORD_KEY, "text")
    return texts.join(articles.hint("shuffle_hash"), RECORD_KEY)
