"""What all charts have in common."""

import html
from collections.abc import Iterable, Sequence
from typing import Any

from plotly.graph_objects import Figure

Spec = dict[str, Any]

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#e69f00", "#56b4e9", "#cc79a7")
BLUE, ORANGE = PALETTE[:2]
INK, MUTED, GREY, RULE = "#1c1c1c", "#5c5c5c", "#b9b9b9", "#e6e6e6"

_LONGEST_LABEL = 30
_ROW_HEIGHT = 26


def literal(text: str) -> str:
    """Plotly obeys tags in its labels, links among them, and in a notebook TeX between dollars."""
    return html.escape(text, quote=False).replace("$", "&#36;")


def label(text: str) -> str:
    """Literal text that leaves room for the chart."""
    return literal(text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…")


def axis(title: str = "", /, **options: Any) -> Spec:
    heading = {"text": title, "standoff": 10, "font": {"size": 13}}
    plain = {"automargin": True, "fixedrange": True, "gridcolor": RULE, "zerolinecolor": GREY}
    return plain | {"title": heading, "color": MUTED} | options


def period_axis(periods: Sequence[str]) -> Spec:
    """Left alone, Plotly would read 2016 as a number and offer 2016.5."""
    every_period = {"categoryarray": list(periods), "range": [-0.5, len(periods) - 0.5]}
    return axis("Period", type="category", showgrid=False, **every_period)


def row_layout(labels: Iterable[str]) -> Spec:
    """Labelled rows 0, 1, 2, ... from the top. As categories, equal labels would share a row."""
    texts = list(labels)
    ticks = {"tickvals": list(range(len(texts))), "ticktext": texts, "ticklabelstandoff": 10}
    rows = axis(range=[len(texts) - 0.5, -0.5], zeroline=False, color=INK, **ticks)
    return {"yaxis": rows, "height": 110 + _ROW_HEIGHT * len(texts)}


def figure(traces: Sequence[Spec], **layout: Any) -> Figure:
    common = {
        # An empty template, as Plotly's own takes longer to copy than the chart does to build.
        "template": {"layout": {"colorway": PALETTE}},
        "font": {"family": "system-ui, Helvetica, Arial, sans-serif", "size": 13, "color": INK},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "height": 300,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "showlegend": len(traces) > 1,
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
        "hoverlabel": {"bgcolor": "white", "bordercolor": GREY, "font": {"color": INK}},
    }
    return Figure(list(traces), common | layout)
