"""The report's panels on names: the census, and whole people against their surnames."""

from collections.abc import Iterator
from dataclasses import replace

from dpe_spark.ask.census import PROMINENT
from dpe_spark.ask.model import Model
from dpe_spark.ask.neighbours import neighbours_once
from dpe_spark.evaluate.lineup import terms_for
from dpe_spark.explore import charts
from dpe_spark.explore.directory import Person
from dpe_spark.explore.layout import Column, Panel, Row
from dpe_spark.explore.pages.parts import MENTIONS, PERIOD, PERSON
from dpe_spark.explore.pages.person import neighbours_panel
from dpe_spark.explore.views import Views

_ROWS = 15
_NEIGHBOURS = 6


def census_panels(views: Views) -> Iterator[Panel]:
    if not len(people := views.directory.leaders.slice(0, _ROWS)):
        return
    chart = charts.ranking(people)
    yield Panel("", "Most mentioned", "", people, [PERSON, MENTIONS], figure=chart, folded=True)

    census = views.lake.census()
    bands = census.distribution()
    yield Panel(
        "",
        "How mentions are spread",
        "Each band is twice as wide as the one before.",
        bands,
        [
            Column("from_mentions", "From", ","),
            Column("to_mentions", "To", ","),
            Column("people", "People", ","),
            Column("share_of_mentions", "Share of mentions", ".1%"),
        ],
        figure=charts.distribution(bands),
        folded=True,
    )

    periods = census.periods()
    yield Panel(
        "",
        "Prominent people who share a surname",
        f"Prominent means {PROMINENT} mentions or more in the period. The ratio is of a shared "
        "surname’s most mentioned bearer to its second.",
        periods,
        [
            PERIOD,
            MENTIONS,
            Column("people", "People", ","),
            Column("prominent", "Prominent", ","),
            Column("sharing_a_surname", "Sharing a surname", ".0%"),
            Column("median_ratio", "Median ratio", ".1f"),
        ],
        figure=charts.shares(periods, "sharing_a_surname", "Share of prominent people"),
    )

    shared = census.surnames()
    peaks: dict[str, Row] = {}
    for row in shared.to_pylist():
        peaks.setdefault(row["surname"], row)
    yield Panel(
        "",
        "Shared surnames",
        "Each in the period when its first bearer was mentioned most.",
        shared,
        [
            Column("surname", "Surname"),
            PERIOD,
            Column("bearers", "Bearers", ","),
            Column("first", "First"),
            Column("first_mentions", "Mentions", ","),
            Column("second", "Second"),
            Column("second_mentions", "Mentions", ","),
        ],
        list(peaks.values())[:_ROWS],
    )

    yield Panel(
        "",
        "Surnames that are mostly ordinary words",
        "A model of plain tokens cannot tell these people from the word.",
        census.words().slice(0, _ROWS),
        [
            Column("surname", "Surname"),
            Column("as_name", "As a name", ","),
            Column("as_word", "As a word", ","),
            Column("share", "Share as a word", ".0%"),
        ],
    )


def against_tokens(views: Views, person: Person, tokens: Model | None) -> Panel:
    """Someone's neighbours, beside their surname's in a model that knows no people."""
    panel = replace(neighbours_panel(views, person), title=person.name)
    if tokens is None:
        advice = "To compare a token model, build one with `dpe run --config conf/tokens.toml`."
        return replace(panel, note=f"{panel.note} {advice}")
    if (term_id := terms_for(tokens, [person.name]).get(person.name)) is None:
        return replace(panel, note=f"{panel.note} The token model lacks their surname.")
    shown = [
        {**row, "tokens": _nearest_tokens(tokens, term_id, period)}
        for period, row in enumerate(panel.table)
    ]
    column = Column("tokens", f"Token model: “{tokens.vocabulary['term'][term_id]}”")
    return replace(panel, columns=[*panel.columns, column], shown=shown)


def _nearest_tokens(tokens: Model, term_id: int, period: int) -> list[str]:
    if not tokens.uses[term_id, period]:
        return []
    rows = neighbours_once(tokens, term_id, period, _NEIGHBOURS, people_only=False)
    return rows["term"].to_pylist()
