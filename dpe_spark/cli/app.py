"""The command groups, and the options that commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(
    help="Diachronic embeddings for people in the news.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
evaluate = typer.Typer(help="Score a tagger, a linker or a model.", no_args_is_help=True)
app.add_typer(evaluate, name="evaluate")


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


DEFAULT_LAKE = "lake"

LakeOption = Annotated[
    str, typer.Option("--lake", metavar="DIR", help="The lake's folder or object-store address.")
]
ModelOption = Annotated[str, typer.Option("--model", metavar="NAME", help="Which model to ask.")]
FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False)]
ConfigOption = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="A TOML file of settings.")
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A setting. It wins over the file."),
]
