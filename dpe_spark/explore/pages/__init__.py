"""The explorer's pages. Each is a plain function from the query of its address to a `Page`."""

from collections.abc import Callable

from dpe_spark.explore.layout import Page
from dpe_spark.explore.pages import changes, compare, contrast, health, people, person, role
from dpe_spark.explore.pages.parts import Query
from dpe_spark.explore.views import Views

PAGES: dict[str, Callable[[Views, Query], Page]] = {
    "": people.most_mentioned,
    "search": people.search,
    "person": person.page,
    "role": role.page,
    "changes": changes.largest,
    "evidence": changes.evidence,
    "compare": compare.page,
    "contrast": contrast.page,
    "health": health.page,
}
NAVIGATION = {
    "": "People",
    "changes": "Changes",
    "role": "Roles",
    "compare": "Compare",
    "contrast": "Contrast",
    "health": "Corpus",
}
