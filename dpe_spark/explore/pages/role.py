"""A role's timeline."""

import pyarrow.compute as pc

from dpe_spark.ask.roles import role
from dpe_spark.defaults import ROLE_MENTIONS
from dpe_spark.explore import charts
from dpe_spark.explore.directory import Person
from dpe_spark.explore.layout import Column, Field, Page, Panel, address
from dpe_spark.explore.pages.parts import (
    MENTIONS,
    PERIOD,
    Query,
    chosen_period,
    period_field,
    to_person,
)
from dpe_spark.explore.views import Views

_LEAD = "Name one holder, and see who stood in their place in every other period."


def page(views: Views, query: Query) -> Page:
    period = chosen_period(views, query)
    person = views.directory.person(query["name"]) if "name" in query else None
    form = [
        Field("name", "Someone who held the role", "person", person.handle if person else ""),
        period_field(views, period, "Their most mentioned"),
    ]
    if person is None:
        examples = {
            f"{known.name} in {views.peak(known.id)}": address("role", name=known.handle)
            for known in views.best_known(3)
        }
        return Page("Follow a role", _LEAD, form=form, links=examples)
    return Page("Follow a role", _LEAD, [role_panel(views, person, period)], form)


def role_panel(views: Views, person: Person, period: str | None) -> Panel:
    views.term_id(person.id)  # Refuses someone with no vector.
    period = period or views.peak(person.id)
    rows = role(views.model, [person.id], [period], 3, ROLE_MENTIONS)
    firsts = {row["period"]: row for row in rows.filter(pc.field("rank") == 1).to_pylist()}
    nobody = dict.fromkeys(rows.column_names)
    shown = [nobody | {"period": p} | firsts.get(p, {}) for p in views.model.periods]
    return Panel(
        "role",
        f"Who stands where {person.name} stood in {period}",
        f"Among people with {ROLE_MENTIONS} mentions or more in each period. A small margin over "
        "the runner-up means a doubtful answer, or a period with two holders.",
        rows,
        [
            PERIOD,
            Column("person", "Best match", link=to_person()),
            Column("similarity", "Similarity", ".2f"),
            Column("close", "Close"),
            MENTIONS,
            Column("runner_up", "Runner-up", link=to_person("runner_up_id")),
            Column("margin", "Margin", ".2f"),
        ],
        shown,
        charts.role(rows),
        if_empty="Nobody has enough mentions in any period.",
    )
