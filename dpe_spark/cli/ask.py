"""The commands that ask about people and their neighbours."""

from typing import Annotated

import typer

import dpe_spark
from dpe_spark.cli.app import DEFAULT_LAKE, Format, FormatOption, LakeOption, ModelOption, app
from dpe_spark.cli.output import note, show

Name = Annotated[str, typer.Argument(metavar="NAME", help="A person, or a lower-case word.")]
Top = Annotated[int, typer.Option(min=1, help="How many rows to show.")]


@app.command()
def people(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None,
    period: Annotated[str | None, typer.Option(help="Count this period alone.")] = None,
    top: Top = 25,
    lake: LakeOption = DEFAULT_LAKE,
    model: ModelOption = "default",
    form: FormatOption = Format.TABLE,
) -> None:
    """List the most mentioned people, or audit one person's links."""
    from dpe_spark.ask.names import find_person

    opened = dpe_spark.open_lake(lake, model)
    if name is None:
        show(opened.people(period).slice(0, top), form)
        return
    person = find_person(opened.model, name)
    title = f"{person['person']} (id {person['person_id']!r}): {person['mentions']:,} mentions"
    show(opened.audit(person["person_id"], period), form, title)


@app.command()
def neighbours(
    name: Name,
    period: Annotated[str | None, typer.Option(help="Unset, every period is shown.")] = None,
    top: Top = 10,
    people_only: Annotated[bool, typer.Option("--people-only", help="Leave words out.")] = False,
    lake: LakeOption = DEFAULT_LAKE,
    model: ModelOption = "default",
    form: FormatOption = Format.TABLE,
) -> None:
    """Show the people and words nearest to someone."""
    import pyarrow as pa

    from dpe_spark.ask.names import find_term

    opened = dpe_spark.open_lake(lake, model)
    if period is not None:
        show(opened.neighbours(name, period, top, people_only), form)
        return
    uses = dict(zip(opened.periods, opened.model.uses[find_term(opened.model, name)], strict=True))
    found = {p: opened.neighbours(name, p, top, people_only) for p in uses if uses[p]}
    labelled = [rows.add_column(0, "period", pa.repeat(p, len(rows))) for p, rows in found.items()]
    show(pa.concat_tables(labelled), form)
    if absent := [p for p in uses if p not in found]:
        note(f"Absent from {', '.join(absent)}.")
