"""Two people side by side."""

from itertools import pairwise

import pyarrow as pa

from dpe_spark.explore import charts
from dpe_spark.explore.directory import Person
from dpe_spark.explore.layout import Column, Field, Page, Panel, address
from dpe_spark.explore.pages.parts import PERIOD, Query, to_listed_person
from dpe_spark.explore.pages.person import mentions_panel, neighbours_by_period
from dpe_spark.explore.views import Views

_TITLE = "Compare two people"
_NEAREST = 8


def page(views: Views, query: Query) -> Page:
    people = {key: views.directory.person(query[key]) for key in "ab" if key in query}
    form = [
        Field(key, label, "person", people[key].handle if key in people else "")
        for key, label in (("a", "One person"), ("b", "Another"))
    ]
    if len({person.id for person in people.values()}) < 2:
        examples = {
            f"{a.name} and {b.name}": address("compare", a=a.handle, b=b.handle)
            for a, b in pairwise(views.best_known(3))
        }
        lead = "Name two different people, and see how much and how alike they are written about."
        return Page(_TITLE, lead, form=form, links=examples)
    pair = people["a"], people["b"]
    panels = [mentions_panel(views, *pair)]
    notices = [
        f"{p.name} has no vector, so only mentions compare." for p in pair if p.term_id is None
    ]
    if not notices:
        panels += [_similarity(views, *pair), _neighbours(views, *pair)]
    return Page(" and ".join(person.name for person in pair), "", panels, form, notices)


def _similarity(views: Views, first: Person, second: Person) -> Panel:
    rows = views.similarity(first.id, second.id)
    return Panel(
        "similarity",
        "How alike their coverage is",
        "At 1 they would have the same words around them. The line breaks where one is absent.",
        rows,
        [
            PERIOD,
            Column("similarity", "Similarity", ".2f"),
            Column("mentions_a", f"Mentions of {first.name}", ","),
            Column("mentions_b", f"Mentions of {second.name}", ","),
        ],
        figure=charts.similarity(rows),
        folded=True,
    )


def _neighbours(views: Views, first: Person, second: Person) -> Panel:
    lists = [
        neighbours_by_period(views.neighbours(person.id, _NEAREST, with_words=False))
        for person in (first, second)
    ]
    found, ids = [], []
    for period in views.model.periods:
        of_first, of_second = (own.get((period, True), {}) for own in lists)
        if of_first or of_second:
            ids.append({"ids": of_second | of_first})
            found.append(
                {
                    "period": period,
                    "near_a": [name for name in of_first if name not in of_second],
                    "near_both": [name for name in of_first if name in of_second],
                    "near_b": [name for name in of_second if name not in of_first],
                }
            )
    return Panel(
        "neighbours",
        "Their neighbours",
        f"The {_NEAREST} people nearest to each.",
        pa.Table.from_pylist(found),
        [
            PERIOD,
            Column("near_a", f"Near {first.name}", link=to_listed_person),
            Column("near_both", "Near both", link=to_listed_person),
            Column("near_b", f"Near {second.name}", link=to_listed_person),
        ],
        [row | own for row, own in zip(found, ids, strict=True)],
    )
