"""`spark-submit jobs/link.py` takes the options of `dpe link`."""

import sys

from dpe_spark.cli import main

main(["link", *sys.argv[1:]])
