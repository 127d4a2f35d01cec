"""`dpe sample`."""

from pathlib import Path
from typing import Annotated

import typer

from dpe_spark.cli.app import app
from dpe_spark.cli.output import note


@app.command()
def sample(folder: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False)]) -> None:
    """Write a small invented newspaper to try things on."""
    from dpe_spark.sample.newspaper import write_newspaper

    write_newspaper(folder)
    note(f"Six years of an invented newspaper are in {folder}. Nobody in it is real.")
