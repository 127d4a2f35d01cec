"""Counting into PPMI on Spark, beside Spark SQL's `explode` and `groupBy`.

    python -m benchmarks.counting LAKE

Both start from the lake's term ids, which Spark SQL has cached as lists, and both must find the
same number of cells. Spark SQL only counts; ours also reads the ids, computes PPMI and stores it.
"""

import argparse
import tempfile
import time

import numpy as np
import pyarrow as pa
from pyspark.sql import functions as F

import dpe_spark
from dpe_spark.count.job import store_ppmi
from dpe_spark.count.pairs import PairCounts
from dpe_spark.count.tables import STREAMS, UNKNOWN
from dpe_spark.count.weighting import Weighting
from dpe_spark.lake.context import StepContext
from dpe_spark.lake.frames import map_partitions
from dpe_spark.lake.packing import unpack
from dpe_spark.lake.session import spark_session
from dpe_spark.lake.store import Store
from dpe_spark.settings import Settings

AS_LISTS = pa.schema({"period": pa.int32(), "terms": pa.list_(pa.int32())})


def as_lists(streams):
    ids, offsets = unpack(streams["terms"], np.int32)
    return pa.record_batch([streams["period"], pa.ListArray.from_arrays(offsets, ids)], AS_LISTS)


def count_in_sql(lists, window):
    """The quickest form we found: no join, and each pair in one direction only."""
    placed = lists.select("period", "terms", F.posexplode("terms").alias("at", "term"))
    following = F.explode(F.slice("terms", F.col("at") + 2, window)).alias("other")
    pairs = placed.where(F.col("term") != UNKNOWN).select("period", "term", following)
    low, high = F.least("term", "other").alias("low"), F.greatest("term", "other").alias("high")
    counts = pairs.where(F.col("other") != UNKNOWN).groupBy("period", low, high).count()
    cells = F.when(F.col("low") == F.col("high"), 1).otherwise(2)
    return counts.agg(F.sum(cells), F.sum("count")).collect()[0][0]


def cells_by_kernel(streams, periods, terms, window):
    cells = 0
    for period in range(periods):
        pairs = PairCounts(terms, Weighting(window), np.arange(terms, dtype=np.int32))
        own = streams.filter(streams["period"].to_numpy() == period)
        pairs.add(*unpack(own["terms"], np.int32))
        cells += sum(counts.nnz for _, counts in pairs.finish())
    return cells


def best_of(repeats, work):
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - began)
    return min(seconds), result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake")
    model = dpe_spark.open_lake(parser.parse_args().lake).model
    count, papers = model.build("count"), Weighting(window=5)
    terms, sizes = count.facts["terms"], model.uses.sum(axis=0).tolist()

    files = [f"{model.store.root}/{path}" for path in model.store.files(STREAMS, count.id)]
    streams = spark_session().read.parquet(*files).select("period", "terms")
    lists = map_partitions(streams, lambda batches: map(as_lists, batches), AS_LISTS).cache()
    lists.count()

    with tempfile.TemporaryDirectory() as scratch:
        context = StepContext(Store(scratch), model.journal, Settings(), {}, "timed", "timed")
        ids = model.store.dataset(STREAMS, count.id)
        ours, _ = best_of(3, lambda: store_ppmi(context, ids, sizes, terms, papers))
    sql, cells = best_of(2, lambda: count_in_sql(lists, papers.window))
    stored = model.store.read(STREAMS, count.id)
    assert cells == cells_by_kernel(stored, len(sizes), terms, papers.window)
    print(f"{count.facts['tokens']:,} tokens, {terms:,} terms, {cells:,} cells")
    print(f"dpe-spark {ours:.2f} s, Spark SQL {sql:.2f} s: {sql / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
