"""The corpus's health: what it holds, what it lacks, and how much was linked."""

import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.explore import charts
from dpe_spark.explore.layout import Column, Page, Panel
from dpe_spark.explore.pages.parts import PERIOD, Query, counted
from dpe_spark.explore.tables import articles_by
from dpe_spark.explore.views import Views

_SECTIONS_SHOWN = 15
_ROWS_SHOWN = 25


def page(views: Views, _: Query) -> Page:
    facts, notices = views.model.latest_ingest.facts, []
    if views.model.build("ingest").id != views.model.latest_ingest.id:
        notices.append(
            "The articles have changed since this model was built. Run `dpe run` with its settings."
        )
    lead = f"{counted(facts['articles'], 'article')}."
    if facts["superseded"]:
        lead += f" Not counted: {counted(facts['superseded'], 'record')}"
        lead += " of repeats, earlier revisions or withdrawn articles."
    if facts["withdrawn"]:
        lead += f" The list of withdrawals has {counted(facts['withdrawn'], 'id')}."
    panels = [articles_panel(views), sections_panel(views), _gaps(views), _rejects(views)]
    if views.has("link"):
        panels += [_link_rates(views), _link_rules(views)]
    return Page("The corpus", lead, panels, notices=notices)


def _embedded(views: Views, rows: pa.Table) -> pa.Table:
    """A few stray dates would stretch a chart over empty years."""
    if not views.has("count"):
        return rows
    return rows.filter(pc.field("period") >= views.model.periods[0])


def articles_panel(views: Views) -> Panel:
    rows = views.corpus.articles
    totals = articles_by(rows, "period")
    thin = views.model.build("count").facts["left_out"] if views.has("count") else []
    left_out = ", ".join(f"{period} ({counted(totals[period], 'article')})" for period in thin)
    return Panel(
        "articles",
        "Articles by period and section",
        f"Left out of the model, with too little text: {left_out}." if thin else "",
        rows,
        [PERIOD, Column("articles", "Articles", ",")],
        [{"period": period, "articles": count} for period, count in totals.items()],
        charts.articles(_embedded(views, rows)),
        folded=True,
    )


def sections_panel(views: Views) -> Panel:
    rows = views.corpus.articles
    totals = articles_by(rows, "section")
    counts = {(row["section"], row["period"]): row["articles"] for row in rows.to_pylist()}
    periods = _embedded(views, rows)["period"].unique().to_pylist()
    shown = [
        {"section": section, "all": total} | {p: counts.get((section, p), 0) for p in periods}
        for section, total in totals.most_common(_SECTIONS_SHOWN)
    ]
    columns = [Column("section", "Section"), Column("all", "All", ",")]
    return Panel(
        "sections",
        "Sections",
        f"Articles in the largest {len(shown)} of {counted(len(totals), 'section')}.",
        rows,
        [*columns, *(Column(period, period, ",") for period in periods)],
        shown,
    )


def _gaps(views: Views) -> Panel:
    return Panel(
        "gaps",
        "Gaps",
        "Runs of months with no article.",
        views.corpus.gaps,
        [Column("first", "From"), Column("last", "To"), Column("months", "Months", ",")],
        if_empty="Every month from the first to the last has articles.",
    )


def _rejects(views: Views) -> Panel:
    rows = views.corpus.rejects
    return Panel(
        "rejects",
        "Records set aside",
        f"The largest {_ROWS_SHOWN} of {len(rows):,} groups." if len(rows) > _ROWS_SHOWN else "",
        rows,
        [Column("reason", "Reason"), Column("source", "File"), Column("records", "Records", ",")],
        rows.slice(0, _ROWS_SHOWN).to_pylist(),
        if_empty="Every record was read.",
    )


def _link_rates(views: Views) -> Panel:
    rows = views.corpus.link_rates
    return Panel(
        "link-rates",
        "Names linked to a person",
        "A name is left unlinked when the evidence does not say whose it is.",
        rows,
        [
            PERIOD,
            Column("names", "Names", ","),
            Column("linked", "Linked", ","),
            Column("share", "Share", ".1%"),
        ],
        figure=charts.shares(_embedded(views, rows), "share", "Share linked"),
        folded=True,
    )


def _link_rules(views: Views) -> Panel:
    columns = [Column("rule", "Rule"), Column("linked", "Linked")]
    columns += [Column("names", "Names", ","), Column("share", "Share", ".1%")]
    return Panel(
        "link-rules", "Why names were linked, or were not", "", views.corpus.link_rules, columns
    )
