"""`dpe role`."""

from typing import Annotated

import typer

from dpe_spark.cli.app import DEFAULT_LAKE, Format, FormatOption, LakeOption, ModelOption, app
from dpe_spark.cli.opening import open_lake
from dpe_spark.cli.output import note, show
from dpe_spark.defaults import ROLE_MENTIONS


@app.command()
def role(
    names: Annotated[
        list[str], typer.Argument(metavar="NAME...", help="One or more who held the role.")
    ],
    periods: Annotated[
        list[str],
        typer.Option("--period", help="When they held it. Give it once, or once for each name."),
    ],
    top: Annotated[int, typer.Option(min=1, help="Candidates for each period.")] = 1,
    min_mentions: Annotated[
        int, typer.Option(min=1, help="That a candidate needs.")
    ] = ROLE_MENTIONS,
    lake: LakeOption = DEFAULT_LAKE,
    model: ModelOption = "default",
    form: FormatOption = Format.TABLE,
) -> None:
    """Show who held someone's role in each period."""
    opened = open_lake(lake, model)
    rows = opened.role(names, periods, top, min_mentions)
    show(rows.drop_columns(["person_id", "runner_up_id"]) if form is Format.TABLE else rows, form)
    offered = set(rows["period"].to_pylist())
    doubtful = offered - set(rows.filter(rows["close"])["period"].to_pylist())
    if doubtful:
        note(f"Nobody is close in {', '.join(sorted(doubtful))}.")
    if empty := [period for period in opened.periods if period not in offered]:
        note(f"Nobody has {min_mentions} mentions in {', '.join(empty)}. See --min-mentions.")
