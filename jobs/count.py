"""`spark-submit jobs/count.py` takes the options of `dpe count`."""

import sys

from dpe_spark.cli import main

main(["count", *sys.argv[1:]])
