"""`spark-submit jobs/analyse.py` takes the options of `dpe analyse`."""

import sys

from dpe_spark.cli import main

main(["analyse", *sys.argv[1:]])
