"""The commands that fetch articles."""

import os
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from dpe_spark.cli.app import app
from dpe_spark.errors import InputError

download = typer.Typer(help="Fetch articles from a publisher.", no_args_is_help=True)
app.add_typer(download, name="download")


def _day_option(name: str, description: str) -> Any:
    return typer.Option(name, metavar="YYYY-MM-DD", formats=["%Y-%m-%d"], help=description)


@download.command()
def guardian(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the months' files go.")],
    first: Annotated[datetime, _day_option("--from", "The first day, in UTC.")],
    last: Annotated[datetime, _day_option("--to", "The last day, which is included.")],
    page_size: Annotated[
        int, typer.Option(min=1, help="Items a call. The API documents up to 50.")
    ] = 200,
    calls_per_second: Annotated[
        float, typer.Option(min=0.01, help="The key's rate limit. A developer key allows 1.")
    ] = 1,
    api: Annotated[
        str, typer.Option(metavar="URL", help="The API's address.")
    ] = "https://content.guardianapis.com",
) -> None:
    """Fetch the Guardian's archive with the key in GUARDIAN_API_KEY. Run it again to resume.

    Check that your key's terms allow you to store and mine it:
    https://www.theguardian.com/open-platform/terms-and-conditions
    """
    from dpe_spark.download import guardian as archive
    from dpe_spark.download.guardian_api import GuardianApi

    if not (key := os.environ.get("GUARDIAN_API_KEY", "").strip()):
        raise InputError("Set GUARDIAN_API_KEY to your key for the Guardian's Open Platform.")
    with closing(GuardianApi(api, key, calls_per_second)) as client:
        archive.download(client, first.date(), last.date(), folder, page_size)
