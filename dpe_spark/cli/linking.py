"""`dpe evaluate linking`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from dpe_spark.cli.app import ConfigOption, Format, FormatOption, SetOption, evaluate
from dpe_spark.cli.output import show
from dpe_spark.errors import InputError


@evaluate.command()
def linking(
    labelled: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="JSON Lines with `text`, and `people`: `start`, `end`, `entity`."
        ),
    ],
    config: ConfigOption = None,
    assignments: SetOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Link a file's labelled names, and score that by B-cubed, beside the paper's rules."""
    import pyarrow as pa

    from dpe_spark.link.linker import Linker
    from dpe_spark.link.overrides import read_overrides
    from dpe_spark.link.scoring import score_linking
    from dpe_spark.settings.choices import read_choices, settings_from
    from dpe_spark.settings.link import Linking
    from dpe_spark.tag.labelled import read_labelled

    settings = settings_from(read_choices(config, assignments or [])).linking
    if settings.rules == "none":
        raise InputError("With linking.rules = none there are no links to score.")
    texts = read_labelled(labelled)
    overrides = read_overrides(settings.overrides)
    linkers = {settings.rules: Linker(settings, overrides, omit_repeats=False)}
    linkers.setdefault("paper", Linker(Linking(rules="paper")))
    rows = [{"rules": name} | asdict(score_linking(texts, each)) for name, each in linkers.items()]
    show(pa.Table.from_pylist(rows), form)
