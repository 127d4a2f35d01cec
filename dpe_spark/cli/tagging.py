"""`dpe distil` and `dpe evaluate tagging`."""

import shlex
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from dpe_spark.cli.app import (
    DEFAULT_LAKE,
    ConfigOption,
    Format,
    FormatOption,
    LakeOption,
    SetOption,
    app,
    evaluate,
)
from dpe_spark.cli.output import note, show

_FIRST_ERRORS = 20


@app.command()
def distil(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The weights.")] = Path("tagger.npz"),
    characters: Annotated[
        int, typer.Option(min=1, max=200_000_000, help="How much of the lake's text to learn from.")
    ] = 15_000_000,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over that text.")] = 12,
    lake: LakeOption = DEFAULT_LAKE,
    config: ConfigOption = None,
    assignments: SetOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Train a fast tagger on what Spark NLP finds in a sample of the lake."""
    import pyarrow as pa

    from dpe_spark.settings.choices import read_choices
    from dpe_spark.tag.distil import job

    facts = job.distil(lake, read_choices(config, assignments or []), out, characters, epochs)
    show(pa.Table.from_pylist([facts]), form)
    command = ["dpe", "run", "--lake", lake, "--set", f"tagging.weights={out}"]
    note(f"Wrote {out}. To use it: {shlex.join(command)}")


@evaluate.command()
def tagging(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Labelled JSON Lines or CoNLL.")
    ],
    errors: Annotated[bool, typer.Option("--errors", help="List every error instead.")] = False,
    config: ConfigOption = None,
    assignments: SetOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Score the tagger that the settings name, and list its errors."""
    import pyarrow as pa

    from dpe_spark.settings.choices import read_choices, settings_from
    from dpe_spark.tag.direct import tag_texts
    from dpe_spark.tag.labelled import read_labelled
    from dpe_spark.tag.scoring import score_names

    settings = settings_from(read_choices(config, assignments or [])).tagging
    labelled = {str(path): read_labelled(path) for path in files}
    scores = {
        file: score_names(texts, tag_texts([text.text for text in texts], settings))
        for file, texts in labelled.items()
    }
    mistakes = pa.concat_tables(
        score.errors.add_column(0, "file", pa.repeat(file, len(score.errors)))
        for file, score in scores.items()
    )
    if errors:
        show(mistakes, form)
        return

    rates = ("precision", "recall", "f1")
    columns = ("labelled", "found", "right", *rates)
    rows = [{"file": file} | {c: getattr(s, c) for c in columns} for file, s in scores.items()]
    if len(rows) > 1:
        means = {c: fmean(getattr(s, c) for s in scores.values()) for c in rates}
        rows.append({"file": "mean"} | means)
    show(pa.Table.from_pylist(rows), form, f"Names found by {settings.engine}")
    if form is Format.TABLE and len(mistakes):
        first = mistakes.drop_columns(["file", "start"])[:_FIRST_ERRORS]
        show(first, form, f"{len(first)} of {len(mistakes):,} errors (--errors lists them all)")
