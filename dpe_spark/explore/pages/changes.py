"""The largest changes, and the passages behind one."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal

import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.analyse.tables import SIGNIFICANT
from dpe_spark.ask import evidence as passages
from dpe_spark.errors import InputError, NotFoundError
from dpe_spark.explore import charts
from dpe_spark.explore.directory import Person
from dpe_spark.explore.layout import Column, Field, Page, Panel, Passage, Row, address
from dpe_spark.explore.pages.parts import (
    PERSON,
    Query,
    choice,
    chosen_period,
    counted,
    paged,
    period_field,
)
from dpe_spark.explore.views import Views

CHANGE_NOTE = (
    "Size is how far the words around a person moved since their period before, with its "
    f"interval. A change is significant when q is under {SIGNIFICANT}."
)
_WORDS_LISTED = 5


def largest(views: Views, query: Query) -> Page:
    rows, period, section = views.changes, chosen_period(views, query), query.get("section")
    sections = sorted(rows["section"].unique().to_pylist(), key=str.casefold)
    if period:
        rows = rows.filter(pc.field("period") == period)
    if section:
        alike = [known for known in sections if known.casefold() == section.casefold()]
        if not alike:
            raise NotFoundError(f"No change belongs to a section called “{section}”.")
        section = section if section in alike else alike[0]
        rows = rows.filter(pc.field("section") == section)
    shown, links = paged(rows, "changes", query)
    significant = len(rows.filter(pc.field("q_value") < SIGNIFICANT))
    return Page(
        "The largest changes",
        f"Whose coverage changed most, and when. Significant: {significant:,} of "
        f"{counted(len(rows), 'comparison')}.",
        [changes_panel(rows, shown, links)],
        [period_field(views, period), choice("section", "Main section", section, sections, "All")],
    )


def changes_panel(rows: pa.Table, shown: pa.Table, links: dict[str, str]) -> Panel:
    return Panel(
        "changes",
        "Best evidenced first",
        CHANGE_NOTE,
        rows,
        [PERSON, *change_columns()],
        change_rows(shown),
        charts.changes(shown),
        if_empty="Nobody has enough articles in two periods to compare.",
        links=links,
    )


def change_columns() -> list[Column]:
    def passages_in(row: Row, when: str, word: str | None = None) -> str:
        return address("evidence", name=row["person_id"], period=row[when], word=word)

    return [
        Column("when", "Period", link=lambda row, _: passages_in(row, "period")),
        Column("size", "Size", "s"),
        Column("q", "q", "s"),
        Column("counts", "Mentions", "s"),
        Column("verdict", "Outcome"),
        Column("gained", "Words gained", link=lambda row, word: passages_in(row, "period", word)),
        Column("lost", "Words lost", link=lambda row, word: passages_in(row, "since", word)),
    ]


def change_rows(rows: pa.Table, words: int | None = _WORDS_LISTED) -> list[dict[str, Any]]:
    return [
        row
        | {
            "when": row["period"] + (" (unfinished)" if row["unfinished"] else ""),
            "size": f"{row['score']:z.2f} ({row['low']:z.2f} to {row['high']:z.2f})",
            "q": "<0.001" if row["q_value"] < 0.001 else f"{row['q_value']:.3f}",
            "counts": f"{row['mentions_before']:,} → {row['mentions_after']:,}",
            "verdict": row["outcome"]
            if row["q_value"] < SIGNIFICANT
            else "not\N{NO-BREAK SPACE}significant",
            "is_faint": row["q_value"] >= SIGNIFICANT,
            "gained": row["gained"][:words],
            "lost": row["lost"][:words],
        }
        for row in rows.to_pylist()
    ]


def evidence(views: Views, query: Query) -> Page:
    if "name" not in query:
        raise InputError("Passages belong to a person. Open them from a table of changes.")
    person, period = views.directory.person(query["name"]), chosen_period(views, query)
    word = query.get("word")
    panels = [passages_panel(views, person, period, word)]
    if period and not word:
        is_this = (pc.field("person_id") == person.id) & (pc.field("period") == period)
        change = views.changes.filter(is_this)
        shown = change_rows(change, None)
        title = f"Against {change['since'][0]}"
        panels.insert(0, Panel("change", title, CHANGE_NOTE, change, change_columns()[1:], shown))
    form = [
        Field("name", "", "hidden", person.handle),
        period_field(views, period),
        Field("word", "Near the word", "text", word or ""),
    ]
    return Page(
        person.name + (f" and “{word}”" if word else "") + (f" in {period}" if period else ""),
        "" if word else "What changed in how they were written about.",
        panels,
        form,
        links={f"All about {person.name}": address("person", name=person.handle)},
    )


def passages_panel(
    views: Views, person: Person, period: str | None, word: str | None, top: int = 10
) -> Panel:
    place = None if period is None else views.model.period(period)
    rows = passages.evidence(views.model, views.term_id(person.id), place, word, top)
    quoted = [
        Passage(
            row["published"],
            row["article_id"],
            row["title"],
            row["section"],
            list(_marked(row["passage"], person.name, row["words"])),
        )
        for row in rows.to_pylist()
    ]
    note = "Where the word is nearest the name." if word else "Those with most of the words gained."
    return Panel("passages", "Passages", note, rows, passages=quoted, if_empty="None was found.")


def _marked(
    passage: str, name: str, words: Sequence[str]
) -> Iterator[tuple[str, Literal["name", "word", "plain"]]]:
    named, wanted = ("|".join(map(re.escape, terms)) for terms in ([name, *name.split()], words))
    pattern = re.compile(rf"(?<!\w)(?:(?P<name>{named})|(?i:{wanted}))(?!\w)")
    done = 0
    for match in pattern.finditer(passage):
        yield passage[done : match.start()], "plain"
        yield match[0], "name" if match["name"] else "word"
        done = match.end()
    yield passage[done:], "plain"
