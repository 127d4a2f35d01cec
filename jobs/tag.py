"""`spark-submit jobs/tag.py` takes the options of `dpe tag`."""

import sys

from dpe_spark.cli import main

main(["tag", *sys.argv[1:]])
