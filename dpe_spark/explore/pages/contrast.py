"""The words around one group of people against another's."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.ask.contrast import contrast
from dpe_spark.errors import InputError, NotFoundError
from dpe_spark.explore import charts
from dpe_spark.explore.layout import Column, Field, Page, Panel
from dpe_spark.explore.pages.parts import Query, chosen_period, period_field
from dpe_spark.explore.views import Views

_LEAD = (
    "The words used unusually often around one group of people. With both lists empty, the "
    "groups are those whom the articles call “she” and those they call “he”."
)
_MOST_LISTED = 500


def page(views: Views, query: Query) -> Page:
    period = chosen_period(views, query)
    form = [
        *(
            Field(k, f"Group {k.upper()}, a name on each line", "lines", query.get(k, ""))
            for k in "ab"
        ),
        period_field(views, period),
    ]
    blank = Page("Contrast two groups", _LEAD, form=form)
    groups = [
        [line.strip() for line in query.get(k, "").splitlines() if line.strip()] for k in "ab"
    ]
    is_listed = any(groups)
    try:
        if max(map(len, groups)) > _MOST_LISTED:
            raise InputError(f"A list here holds {_MOST_LISTED} names. `dpe contrast` takes more.")
        people = [views.directory.people(group) for group in groups]
        ids = [[person.id for person in group if person.term_id is not None] for group in people]
        first, second = ids if is_listed else (None, None)
        place = None if period is None else views.model.period(period)
        rows = contrast(views.model, first, second, place)
    except InputError as error:
        # The lists stay on the page, to be mended.
        status = (404 if isinstance(error, NotFoundError) else 400) if is_listed else 200
        return replace(blank, notices=[str(error)], status=status)
    rare = [person.name for group in people for person in group if person.term_id is None]
    names = ("Group A", "Group B") if is_listed else ("Called “she”", "Called “he”")
    notices = [f"Left out, as too rarely mentioned: {', '.join(rare)}."] if rare else []
    panels = [_words(rows, names), *([_clusters(rows, names)] if len(rows) else [])]
    return replace(blank, panels=panels, notices=notices)


def _words(rows: pa.Table, names: tuple[str, str]) -> Panel:
    return Panel(
        "contrast",
        "The most certain words of each group",
        "Each is significant after Bonferroni’s correction, with every person counting alike.",
        rows,
        [
            Column("term", "Word"),
            *(
                Column(f"rate_{g}", f"{n}, in 1,000", ".2f")
                for g, n in zip("ab", names, strict=True)
            ),
            Column("corrected_p_value", "Corrected p", ".1e"),
        ],
        figure=charts.contrast(rows, names),
        folded=True,
        if_empty="No word differs significantly between these groups.",
    )


def _clusters(rows: pa.Table, names: tuple[str, str]) -> Panel:
    clusters = rows.group_by(["group", "cluster"], use_threads=False).aggregate([("term", "list")])
    clusters = clusters.rename_columns({"term_list": "words"})
    clusters = clusters.append_column("size", pc.list_value_length(clusters["words"]))
    order = [("group", "ascending"), ("size", "descending"), ("cluster", "ascending")]
    clusters = clusters.sort_by(order)
    return Panel(
        "clusters",
        "All significant words, by theme",
        "Words with like vectors are clustered, and each cluster is named for its central word.",
        clusters,
        [Column("group", "Commoner around"), Column("cluster", "Theme"), Column("words", "Words")],
        [row | {"group": names["ab".index(row["group"])]} for row in clusters.to_pylist()],
    )
