"""`dpe role`."""

from typing import Annotated

import typer

import dpe_spark
from dpe_spark.cli.app import DEFAULT_LAKE, Format, FormatOption, LakeOption, ModelOption, app
from dpe_spark.cli.output import show


@app.command()
def role(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Someone who held the role.")],
    period: Annotated[str, typer.Option(help="A period in which they held it.")],
    top: Annotated[int, typer.Option(min=1, help="Candidates for each period.")] = 3,
    min_mentions: Annotated[int, typer.Option(min=1, help="That a candidate needs.")] = 10,
    lake: LakeOption = DEFAULT_LAKE,
    model: ModelOption = "default",
    form: FormatOption = Format.TABLE,
) -> None:
    """Show who held someone's role in each period."""
    show(dpe_spark.open_lake(lake, model).role(name, period, top, min_mentions), form)
