"""`dpe explore` and `dpe report`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from dpe_spark.cli.app import DEFAULT_LAKE, LakeOption, ModelOption, app
from dpe_spark.cli.output import note


@app.command()
def explore(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8750,
    host: Annotated[
        str, typer.Option(help="The address to listen on. There is no login.")
    ] = "127.0.0.1",
    allowed_hosts: Annotated[
        list[str] | None,
        typer.Option("--allow-host", metavar="NAME", help="Another name that browsers may use."),
    ] = None,
    lake: LakeOption = DEFAULT_LAKE,
    model: ModelOption = "default",
) -> None:
    """Serve the lake in the browser."""
    from dpe_spark.explore.server import serve

    # One line for each request that has to wait.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    serve(lake, model, host, port, allowed_hosts or [], announce=note)


@app.command()
def report(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The HTML file to write.")],
    people: Annotated[
        list[str] | None,
        typer.Option(
            "--person",
            metavar="NAME",
            help="Show their neighbours and role. Repeat it. Unset, the three most mentioned.",
        ),
    ] = None,
    passages: Annotated[
        bool, typer.Option("--passages", help="Quote articles under the largest changes.")
    ] = False,
    roles: Annotated[
        Path | None, typer.Option(metavar="FILE", help="As for `dpe evaluate roles`.")
    ] = None,
    careers: Annotated[
        Path | None, typer.Option(metavar="FILE", help="As for `dpe evaluate careers`.")
    ] = None,
    similarity: Annotated[
        Path | None, typer.Option(metavar="FILE", help="As for `dpe evaluate similarity`.")
    ] = None,
    lake: LakeOption = DEFAULT_LAKE,
    model: ModelOption = "default",
) -> None:
    """Write the paper's figures and tables for this corpus, as one HTML file."""
    from dpe_spark.explore.report.document import report_html
    from dpe_spark.explore.report.evaluations import AnswerFiles
    from dpe_spark.explore.snapshot import open_snapshot

    answers = AnswerFiles(roles, careers, similarity)
    html = report_html(open_snapshot(lake, model), people or [], answers, with_passages=passages)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(html, "utf-8")
    print(out.resolve())
