"""One person's page."""

import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.ask.changes import timeline
from dpe_spark.ask.namesakes import namesakes
from dpe_spark.explore import charts
from dpe_spark.explore.directory import Person
from dpe_spark.explore.layout import Column, Page, Panel, address
from dpe_spark.explore.pages.changes import CHANGE_NOTE, change_columns, change_rows
from dpe_spark.explore.pages.parts import MENTIONS, PERIOD, PERSON, Query, counted, to_listed_person
from dpe_spark.explore.pages.people import search
from dpe_spark.explore.views import Views

_FORMS_SHOWN = 15


def page(views: Views, query: Query) -> Page:
    if "name" not in query:
        return search(views, {})
    person = views.directory.person(query["name"])
    lead = f"{counted(person.mentions, 'mention')}."
    if person.term_id is None:
        notice = "Without a vector there are no neighbours or changes. It takes more mentions."
        panels = [mentions_panel(views, person), _forms(views, person)]
        return Page(person.name, lead, panels, notices=[notice] if views.has("train") else [])
    panels = [mentions_panel(views, person), neighbours_panel(views, person), _path(views, person)]
    if views.has("analyse"):
        panels.append(_changes(views, person))
    peak = views.peak(person.id)
    links = {
        f"Who else held their role of {peak}?": address("role", name=person.handle, period=peak),
        "Compare with someone": address("compare", a=person.handle),
    }
    return Page(
        person.name,
        f"{counted(person.mentions, 'mention')}, with most in {peak}.",
        [*panels, _forms(views, person)],
        notices=_namesake_notices(views, person),
        links=links,
    )


def mentions_panel(views: Views, *people: Person) -> Panel:
    rows = views.mentions(*(person.id for person in people))
    columns = [Column("month", "Month"), MENTIONS]
    return Panel(
        "mentions",
        "Mentions over time",
        "",
        rows,
        [Column("person", "Person"), *columns] if len(people) > 1 else columns,
        figure=charts.mentions(rows),
        folded=True,
    )


def neighbours_by_period(rows: pa.Table) -> dict[tuple[str, bool], dict[str, str | None]]:
    """The terms of `Views.neighbours` with their person ids, by period and by `is_person`."""
    lists: dict[tuple[str, bool], dict[str, str | None]] = {}
    for row in rows.to_pylist():
        terms = lists.setdefault((row["period"], row["is_person"]), {})
        terms.setdefault(row["term"], row["person_id"])
    return lists


def neighbours_panel(views: Views, person: Person) -> Panel:
    rows = views.neighbours(person.id)
    lists = neighbours_by_period(rows)
    shown = timeline(views.model, views.term_id(person.id)).to_pylist()
    for row in shown:
        people, words = (lists.get((row["period"], is_person), {}) for is_person in (True, False))
        row |= {"people": list(people), "ids": people, "words": list(words)}
        if row["status"] == "absent":
            row["mentions"] = "absent"
        elif row["status"] == "debut":
            row["period"] += " (debut)"
    return Panel(
        "neighbours",
        "Neighbours by period",
        "The people and words that are written about most like them, nearest first.",
        rows,
        [
            PERIOD,
            MENTIONS,
            Column("people", "People", link=to_listed_person),
            Column("words", "Words"),
        ],
        shown,
    )


def _path(views: Views, person: Person) -> Panel:
    rows = views.path(person.id)
    return Panel(
        "path",
        "Path among their neighbours",
        "People who are written about alike lie close together. The space is flattened to fit "
        "the page, so distances are rough.",
        rows,
        [PERSON, PERIOD, Column("x", "Across", ".2f"), Column("y", "Up", ".2f")],
        figure=charts.path(rows),
        folded=True,
    )


def _changes(views: Views, person: Person) -> Panel:
    rows = views.changes.filter(pc.field("person_id") == person.id).sort_by("period")
    return Panel(
        "changes",
        "Changes",
        f"{CHANGE_NOTE} A period or a word opens its passages.",
        rows,
        change_columns(),
        change_rows(rows),
        if_empty="No two periods have enough articles about them to compare.",
    )


def _forms(views: Views, person: Person) -> Panel:
    forms = views.forms(person.id)
    more = f" These are the commonest of {len(forms):,}." if len(forms) > _FORMS_SHOWN else ""
    return Panel(
        "forms",
        "Name forms merged",
        f"What the articles call them.{more}",
        forms,
        [Column("form", "Written as"), MENTIONS],
        forms.slice(0, _FORMS_SHOWN).to_pylist(),
    )


def _namesake_notices(views: Views, person: Person) -> list[str]:
    groups = namesakes(views.model, person.id).to_pylist() if views.has("analyse") else []
    described = [f"{g['share']:.0%} are about {', '.join(g['words'][:5])}" for g in groups]
    return [f"This may be two people. Of the articles, {'; '.join(described)}."] if groups else []
