"""`dpe changes`, `dpe evidence` and `dpe contrast`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dpe_spark.cli.app import DEFAULT_LAKE, Format, FormatOption, LakeOption, ModelOption, app
from dpe_spark.cli.opening import open_lake
from dpe_spark.cli.output import note, show
from dpe_spark.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

    from dpe_spark.ask.lake import Lake

_WORDS_IN_A_CELL = 4


@app.command()
def changes(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None,
    period: Annotated[str | None, typer.Option(help="Show changes in this period alone.")] = None,
    top: Annotated[int, typer.Option(min=1, help="How many rows to show.")] = 25,
    lake: LakeOption = DEFAULT_LAKE,
    model: ModelOption = "default",
    form: FormatOption = Format.TABLE,
) -> None:
    """Show whose coverage changed most, and when."""
    opened = open_lake(lake, model)
    rows = opened.changes(name, period).slice(0, top)
    show(_compact(rows) if form is Format.TABLE and len(rows) else rows, form)
    if not len(rows):
        note("Nothing to compare: a change needs enough articles about a person in two periods.")
    for unfinished in {row["period"] for row in rows.to_pylist() if row["unfinished"]}:
        note(f"{unfinished} is unfinished: the articles stop before its end.")
    if name is not None:
        timeline = opened.timeline(name).to_pylist()
        for status, opening in (("absent", "Absent from"), ("debut", "Debut in")):
            if periods := [row["period"] for row in timeline if row["status"] == status]:
                note(f"{opening} {', '.join(periods)}.")


@app.command()
def evidence(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    period: Annotated[str | None, typer.Option(help="The period of the change.")] = None,
    word: Annotated[str | None, typer.Option(help="Look for this word or person instead.")] = None,
    top: Annotated[int, typer.Option(min=1, help="How many passages to show.")] = 10,
    lake: LakeOption = DEFAULT_LAKE,
    model: ModelOption = "default",
    form: FormatOption = Format.TABLE,
) -> None:
    """Show the passages that account for a change, or that tie a person to a word."""
    rows = open_lake(lake, model).evidence(name, period, word, top)
    if form is Format.TABLE:
        dates = rows["published"].cast("date32")
        rows = rows.select(["article_id", "words", "passage"]).add_column(0, "date", dates)
    show(rows, form)
    if not len(rows):
        note("No passage has the word near the name." if word else "No word was gained.")


@app.command()
def contrast(
    groups: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="CSV with the columns person and group. Unset, people are grouped by the "
            "pronouns that the articles use for them.",
        ),
    ] = None,
    period: Annotated[str | None, typer.Option(help="Count this period alone.")] = None,
    top: Annotated[int, typer.Option(min=1, help="How many words to show for each group.")] = 40,
    lake: LakeOption = DEFAULT_LAKE,
    model: ModelOption = "default",
    form: FormatOption = Format.TABLE,
) -> None:
    """Show the words used unusually often around one group of people, against another."""
    import pyarrow as pa
    import pyarrow.compute as pc

    opened = open_lake(lake, model)
    if groups is None:
        pronouns = opened.pronouns()["pronoun"].to_pylist()
        sizes = {pronoun: pronouns.count(pronoun) for pronoun in ("she", "he")}
        note(f"{pronouns.count(None):,} people have no clear pronoun, and are left out.")
        rows = opened.contrast(period=period)
    else:
        members = _known_members(opened, groups)
        sizes = {label: len(people) for label, people in members.items()}
        first, second = members.values()
        rows = opened.contrast(first, second, period)
    for letter, (label, size) in zip("ab", sizes.items(), strict=True):
        words = rows["group"].to_pylist().count(letter)
        note(f"Group {letter} is {label}: {size:,} people, {words:,} significant words.")
    show(pa.concat_tables(rows.filter(pc.field("group") == g).slice(0, top) for g in "ab"), form)


def _known_members(opened: Lake, path: Path) -> dict[str, list[str]]:
    """A list drawn up without the archive at hand will name people whom it hardly mentions."""
    from dpe_spark.ask.group_files import read_groups
    from dpe_spark.ask.groups import term_ids

    groups = read_groups(path)
    listed = [name for names in groups.values() for name in names]
    terms = {name: t for name, t in term_ids(opened.model, listed).items() if t is not None}
    if not terms:
        raise InputError(f"The model has nobody of {path}, such as {listed[0]!r}.")
    if missing := [name for name in listed if name not in terms]:
        note(f"Left out, as unknown or too rarely mentioned: {'; '.join(missing)}.")
    ids = opened.model.vocabulary["person_id"]
    return {
        label: sorted({ids[terms[name]].as_py() for name in names if name in terms})
        for label, names in groups.items()
    }


def _compact(changes: pa.Table) -> pa.Table:
    """Few enough columns for a terminal."""
    import pyarrow as pa

    from dpe_spark.analyse.tables import SIGNIFICANT

    return pa.Table.from_pylist(
        [
            {
                "person": row["person"],
                "since": row["since"],
                "period": row["period"] + " (unfinished)" * row["unfinished"],
                "score": row["score"],
                "interval": f"{row['low']:.3f} to {row['high']:.3f}",
                "q": row["q_value"],
                "mentions": f"{row['mentions_before']:,} → {row['mentions_after']:,}",
                "outcome": row["outcome"] if row["q_value"] < SIGNIFICANT else "not significant",
                "gained": row["gained"][:_WORDS_IN_A_CELL],
                "lost": row["lost"][:_WORDS_IN_A_CELL],
                "cosine": row["cosine_distance"],
            }
            for row in changes.to_pylist()
        ]
    )
