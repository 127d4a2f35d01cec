"""`spark-submit jobs/ingest.py` takes the options of `dpe ingest`."""

import sys

from dpe_spark.cli import main

main(["ingest", *sys.argv[1:]])
