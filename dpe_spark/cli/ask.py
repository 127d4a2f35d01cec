"""The commands that ask about people and their neighbours."""

from enum import StrEnum
from typing import Annotated

import typer

import dpe_spark
from dpe_spark.cli.app import DEFAULT_LAKE, Format, FormatOption, LakeOption, ModelOption, app
from dpe_spark.cli.opening import open_lake
from dpe_spark.cli.output import note, show
from dpe_spark.errors import InputError

Name = Annotated[str, typer.Argument(metavar="NAME", help="A person, or a lower-case word.")]
Top = Annotated[int, typer.Option(min=1, help="How many rows to show.")]


class CensusPart(StrEnum):
    PERIODS = "periods"
    DISTRIBUTION = "distribution"
    SURNAMES = "surnames"
    WORDS = "words"


@app.command()
def people(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None,
    period: Annotated[str | None, typer.Option(help="Count this period alone.")] = None,
    census: Annotated[
        CensusPart | None,
        typer.Option(case_sensitive=False, help="Show one table of the census of names."),
    ] = None,
    top: Top = 25,
    lake: LakeOption = DEFAULT_LAKE,
    model: ModelOption = "default",
    form: FormatOption = Format.TABLE,
) -> None:
    """List the most mentioned people, audit one person's links, or take a census of names."""
    opened = open_lake(lake, model)
    if census is not None:
        if name is not None:
            raise InputError("A census is of everyone. Leave out the name, or --census.")
        _show_census(opened, census, period, top, form)
    elif name is None:
        show(opened.people(period, top), form)
    else:
        _show_audit(opened, name, period, form)


def _show_audit(opened: "dpe_spark.Lake", name: str, period: str | None, form: Format) -> None:
    from dpe_spark.ask.names import find_person, person_term
    from dpe_spark.ask.people import audit

    model = opened.model
    person = find_person(model, name)
    title = (
        f"{person['person']} (id {person['person_id']!r}): {person['mentions']:,} mentions in all"
    )
    place = None if period is None else model.period(period)
    show(audit(model, person["person_id"], place), form, title)
    if "analyse" in model.run.builds and person_term(model, person["person_id"]) is not None:
        _warn_of_namesake(opened, person["person_id"])


def _show_census(
    opened: "dpe_spark.Lake", part: CensusPart, period: str | None, top: int, form: Format
) -> None:
    import pyarrow.compute as pc

    rows = getattr(opened.census(), part)()
    if period is not None:
        if "period" not in rows.column_names:
            raise InputError(f"The census of {part} covers all periods. Leave out --period.")
        rows = rows.filter(pc.field("period") == opened.periods[opened.model.period(period)])
    show(rows.slice(0, top) if part in (CensusPart.SURNAMES, CensusPart.WORDS) else rows, form)


def _warn_of_namesake(opened: "dpe_spark.Lake", person_id: str) -> None:
    if groups := opened.namesakes(person_id).to_pylist():
        note(
            f"Warning: {groups[0]['person']} may be two people. The articles fall into two groups:"
        )
        for group in groups:
            section = f", most often in {group['section']}" if group["section"] else ""
            note(f"  {group['share']:.0%}{section}: {', '.join(group['words'])}")
        note("A line in the file that linking.overrides names can split them.")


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
    opened = open_lake(lake, model).model

    from dpe_spark.ask.names import find_term
    from dpe_spark.ask.neighbours import neighbours_once, neighbours_over_time

    term_id = find_term(opened, name)
    if period is not None:
        show(neighbours_once(opened, term_id, opened.period(period), top, people_only), form)
        return
    show(neighbours_over_time(opened, term_id, top, people_only), form)
    if absent := [p for place, p in enumerate(opened.periods) if not opened.uses[term_id, place]]:
        note(f"Absent from {', '.join(absent)}.")
