"""The `dpe` command. Commands import what they need when they run, so that `--help` is quick."""

import logging
import sys
from collections.abc import Sequence

# Each module adds its commands to the app.
from dpe_spark.cli import (  # noqa: F401
    ask,
    download,
    evaluate,
    explore,
    export,
    findings,
    linking,
    role,
    sample,
    status,
    steps,
    tagging,
    vacuum,
)
from dpe_spark.cli.app import app
from dpe_spark.errors import DpeError


def main(arguments: Sequence[str] | None = None) -> None:
    log = logging.getLogger("dpe_spark")
    log.setLevel(logging.INFO)
    log.handlers = [logging.StreamHandler()]
    try:
        app(arguments, prog_name="dpe")
    except DpeError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        sys.exit(f"Error: {error}")
