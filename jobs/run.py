"""`spark-submit jobs/run.py` takes the options of `dpe run`."""

import sys

from dpe_spark.cli import main

main(["run", *sys.argv[1:]])
