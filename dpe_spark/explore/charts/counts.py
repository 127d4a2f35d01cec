"""Charts of how much there is."""

from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc
from plotly.graph_objects import Figure

from dpe_spark.explore.charts.style import (
    BLUE,
    GREY,
    ORANGE,
    PALETTE,
    axis,
    figure,
    label,
    period_axis,
    row_layout,
)
from dpe_spark.explore.tables import articles_by

_DASHES = ("solid", "dot", "dash")


def mentions(rows: pa.Table) -> Figure:
    """From `Views.mentions`: bars for one person, and lines for several."""
    ids, traces = rows["person_id"].unique().to_pylist(), []
    for number, person_id in enumerate(ids):
        own = rows.filter(pc.field("person_id") == person_id).to_pydict()
        line = {"type": "scatter", "mode": "lines", "line": {"dash": _DASHES[number % 3]}}
        traces.append(
            (line if len(ids) > 1 else {"type": "bar"})
            | {"x": own["month"], "y": own["mentions"], "name": label(own["person"][0])}
            | {"xperiod": "M1", "hovertemplate": "%{x|%B %Y}: %{y:,}<extra></extra>"}
        )
    months = len(rows["month"].unique())
    ticks = {"dtick": "M1", "tickformat": "%b %Y"} if months <= 6 else {}
    return figure(
        traces,
        xaxis=axis("Month", type="date", showgrid=False, ticks="outside", **ticks),
        yaxis=axis("Mentions", rangemode="tozero", tickformat=",~r"),
        bargap=0.15,
    )


def ranking(rows: pa.Table) -> Figure:
    """From `Lake.people`, cut to the rows wanted."""
    bars = {"type": "bar", "orientation": "h", "x": rows["mentions"].to_pylist()}
    return figure(
        [bars | {"hovertemplate": "%{x:,} mentions<extra></extra>"}],
        xaxis=axis("Mentions"),
        **row_layout(map(label, rows["person"].to_pylist())),
    )


def articles(rows: pa.Table) -> Figure:
    """From `Views.corpus.articles`: the largest sections stacked, and the rest as one."""
    largest = [section for section, _ in articles_by(rows, "section").most_common(len(PALETTE))]
    stacks = {section: Counter[str]() for section in [*largest, None]}
    for row in rows.to_pylist():
        stacks.get(row["section"], stacks[None])[row["period"]] += row["articles"]
    traces = [
        {
            "type": "bar",
            "name": "all others" if section is None else label(section),
            "x": list(counts),
            "y": list(counts.values()),
            "marker": {"color": colour, "line": {"color": "white", "width": 1}},
            "hovertemplate": "%{fullData.name}, %{x}: %{y:,}<extra></extra>",
        }
        for (section, counts), colour in zip(stacks.items(), [*PALETTE, GREY], strict=False)
        if counts
    ]
    periods = period_axis(sorted(rows["period"].unique().to_pylist()))
    chart = figure(traces, xaxis=periods, yaxis=axis("Articles", tickformat=",~r"), height=380)
    return chart.update_layout(barmode="stack", showlegend=True, legend_traceorder="normal")


def shares(rows: pa.Table, column: str, title: str) -> Figure:
    """A column of fractions, by `period`."""
    periods = rows["period"].to_pylist()
    line = {"type": "scatter", "mode": "lines+markers", "x": periods, "y": rows[column].to_pylist()}
    return figure(
        [line | {"cliponaxis": False, "hovertemplate": "%{x}: %{y:.1%}<extra></extra>"}],
        xaxis=period_axis(periods),
        yaxis=axis(title, tickformat=".0%", range=[0, 1.02]),
    )


def distribution(rows: pa.Table) -> Figure:
    """From `Lake.census().distribution()`."""
    bands = [f"{least:,}" for least in rows["from_mentions"].to_pylist()]
    traces = [
        {
            "type": "bar",
            "name": f"Share of {what}",
            "x": bands,
            "y": rows[f"share_of_{what}"].to_pylist(),
            "marker": {"color": colour},
            "hovertemplate": "%{y:.1%}<extra></extra>",
        }
        for what, colour in (("people", BLUE), ("mentions", ORANGE))
    ]
    return figure(
        traces,
        xaxis=axis("Mentions of a person, at least", type="category"),
        yaxis=axis("Share", tickformat=".0%"),
    )
