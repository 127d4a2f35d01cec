"""Charts of what a model found."""

import pyarrow as pa
import pyarrow.compute as pc
from plotly.graph_objects import Figure

from dpe_spark.analyse.tables import SIGNIFICANT
from dpe_spark.explore.charts.style import (
    BLUE,
    MUTED,
    ORANGE,
    axis,
    figure,
    label,
    period_axis,
    row_layout,
)

_FILLED = {"color": BLUE, "size": 10}
_HOLLOW = {"color": "white", "size": 9, "line": {"color": MUTED, "width": 1.5}}


def role(rows: pa.Table) -> Figure:
    """From `Lake.role`: a row for each person who ever comes first."""
    is_first = pc.field("rank") == 1
    holders = list(dict.fromkeys(rows.filter(is_first)["person"].to_pylist()))
    square = {"symbol": "square", "size": 16}
    kinds = {
        "Best match": (is_first & pc.field("close"), _FILLED | square),
        "Best, but not close": (is_first & ~pc.field("close"), _HOLLOW | square),
        "Runner-up": (pc.field("rank") == 2, {"color": MUTED, "size": 6}),
    }
    traces = []
    for name, (which, marker) in kinds.items():
        chosen = rows.filter(which & pc.field("person").isin(pa.array(holders, pa.string())))
        if len(chosen):
            traces.append(
                {"type": "scatter", "mode": "markers", "name": name, "marker": marker}
                | {"x": chosen["period"].to_pylist()}
                | {"y": list(map(holders.index, chosen["person"].to_pylist()))}
                | {"customdata": chosen["similarity"].to_pylist()}
                | {"hovertemplate": "%{x}: similarity %{customdata:.2f}<extra></extra>"}
            )
    periods = period_axis(rows["period"].unique().to_pylist())
    return figure(traces, xaxis=periods, showlegend=True, **row_layout(map(label, holders)))


def changes(rows: pa.Table) -> Figure:
    """From `Lake.changes`, cut to the rows wanted: each score with its interval."""
    found, traces = rows.to_pylist(), []
    for name, marker, colour in (
        ("Significant", _FILLED, BLUE),
        ("Not significant", _HOLLOW, MUTED),
    ):
        wanted = name == "Significant"
        own = {n: row for n, row in enumerate(found) if (row["q_value"] < SIGNIFICANT) == wanted}
        interval = {
            "array": [row["high"] - row["score"] for row in own.values()],
            "arrayminus": [row["score"] - row["low"] for row in own.values()],
        }
        if own:
            traces.append(
                {"type": "scatter", "mode": "markers", "name": name, "marker": marker}
                | {"x": [row["score"] for row in own.values()], "y": list(own)}
                | {"error_x": interval | {"width": 0, "color": colour}}
                | {"hovertemplate": "%{x:.2f}<extra></extra>"}
            )
    return figure(
        traces,
        xaxis=axis("Size of change", rangemode="tozero"),
        showlegend=True,
        **row_layout(f"{label(row['person'])}, {row['period']}" for row in found),
    )


def similarity(rows: pa.Table) -> Figure:
    """From `Views.similarity`. The line breaks where either person is absent."""
    periods, cosines = rows["period"].to_pylist(), rows["similarity"].to_pylist()
    lowest = min([0, *filter(None, cosines)])
    line = {"type": "scatter", "mode": "lines+markers", "x": periods, "y": cosines}
    return figure(
        [line | {"cliponaxis": False, "hovertemplate": "%{x}: %{y:.2f}<extra></extra>"}],
        xaxis=period_axis(periods),
        yaxis=axis("Cosine similarity", range=[lowest - 0.02, 1.02]),
    )


def contrast(
    rows: pa.Table, names: tuple[str, str] = ("Group A", "Group B"), top: int = 12
) -> Figure:
    """From `Lake.contrast`: both groups' rates for the most certain words of each."""
    words = pa.concat_tables(rows.filter(pc.field("group") == g).slice(0, top) for g in "ab")
    markers = (_FILLED, _FILLED | {"color": ORANGE, "symbol": "diamond"})
    traces = [
        {"type": "scatter", "mode": "markers", "name": label(name), "marker": marker}
        | {"x": words[f"rate_{group}"].to_pylist(), "y": list(range(len(words)))}
        | {"cliponaxis": False, "hovertemplate": "%{x:.2f} in 1,000<extra></extra>"}
        for group, name, marker in zip("ab", names, markers, strict=True)
    ]
    return figure(
        traces,
        xaxis=axis("Uses in 1,000 nearby words", rangemode="tozero"),
        **row_layout(map(label, words["term"].to_pylist())),
    )
