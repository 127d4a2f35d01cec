"""The commands that build a model: `run`, and one for each step."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from dpe_spark.cli.app import DEFAULT_LAKE, ConfigOption, LakeOption, SetOption, app

Inputs = Annotated[
    list[str] | None,
    typer.Argument(metavar="INPUT...", help="Files, folders, globs or object-store addresses."),
]

_LATER_STEPS = {
    "tag": "Find the names in texts that are not yet tagged.",
    "link": "Link names to people.",
    "count": "Build the vocabulary and a PPMI matrix for each period.",
    "train": "Fit the vectors.",
    "analyse": "Test every change, count contexts and flag namesakes.",
}


@app.command()
def run(
    inputs: Inputs = None,
    lake: LakeOption = DEFAULT_LAKE,
    config: ConfigOption = None,
    assignments: SetOption = None,
) -> None:
    """Run every step that is out of date."""
    _run(["ingest", *_LATER_STEPS], inputs, lake, config, assignments)


@app.command()
def ingest(
    inputs: Inputs = None,
    lake: LakeOption = DEFAULT_LAKE,
    config: ConfigOption = None,
    assignments: SetOption = None,
    remove: Annotated[
        Path | None,
        typer.Option(metavar="IDS_FILE", help="Withdraw these articles for good: one id a line."),
    ] = None,
) -> None:
    """Store the articles of new and changed files."""
    _run(["ingest"], inputs, lake, config, assignments, remove)


def _add_step(step: str, description: str) -> None:
    @app.command(step, help=description)
    def command(
        lake: LakeOption = DEFAULT_LAKE, config: ConfigOption = None, assignments: SetOption = None
    ) -> None:
        _run([step], None, lake, config, assignments)


for _step, _description in _LATER_STEPS.items():
    _add_step(_step, _description)


def _run(
    steps: Sequence[str],
    inputs: list[str] | None,
    lake: str,
    config: Path | None,
    assignments: list[str] | None,
    remove: Path | None = None,
) -> None:
    from dpe_spark.pipeline import run_steps
    from dpe_spark.settings.choices import read_choices

    run_steps(lake, inputs or [], read_choices(config, assignments or []), steps, remove)
