"""`dpe export`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import dpe_spark
from dpe_spark.cli.app import DEFAULT_LAKE, LakeOption, ModelOption, app


class Layout(StrEnum):
    WORD2VEC = "word2vec"
    PARQUET = "parquet"
    NPZ = "npz"


@app.command()
def export(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    layout: Annotated[
        Layout,
        typer.Option("--format", case_sensitive=False, help="npz is the paper's own layout."),
    ] = Layout.WORD2VEC,
    lake: LakeOption = DEFAULT_LAKE,
    model: ModelOption = "default",
) -> None:
    """Write a model for gensim, for data frames, or for NumPy."""
    from dpe_spark.export import folder

    print(*folder.export(dpe_spark.open_lake(lake, model).model, layout, out), sep="\n")
