"""`spark-submit jobs/train.py` takes the options of `dpe train`."""

import sys

from dpe_spark.cli import main

main(["train", *sys.argv[1:]])
