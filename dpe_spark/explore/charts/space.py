"""The chart of a person's path among their neighbours."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from plotly.graph_objects import Figure

from dpe_spark.explore.charts.style import GREY, MUTED, ORANGE, axis, figure, label, literal

# In pixels: the plot that labels are laid out for, and the size of a character.
_PLOT = np.array([760, 400])
_CHARACTER = np.array([7, 16])
_SIDES = {
    "top center": (0, 1),
    "bottom center": (0, -1),
    "middle right": (1, 0),
    "middle left": (-1, 0),
    "top right": (1, 1),
    "bottom right": (1, -1),
    "top left": (-1, 1),
    "bottom left": (-1, -1),
}


def path(rows: pa.Table) -> Figure:
    """From `Views.path`."""
    own, others = rows.filter(pc.field("on_path")), rows.filter(~pc.field("on_path"))
    periods, names = own["period"].to_pylist(), others["person"].to_pylist()
    both = pa.concat_tables([own, others])
    points = np.column_stack([both["x"], both["y"]])
    sides = label_sides(points, [len(text) for text in periods + names], len(own))
    route = {
        "name": label(own["person"][0].as_py()),
        "mode": "lines+markers+text",
        "text": periods,
        "textposition": sides[: len(own)],
        "textfont": {"color": "#a84a00", "weight": 700},
        "marker": {"color": ORANGE, "size": 9},
        "line": {"color": ORANGE, "width": 2},
        "hoverinfo": "text",
    }
    landmarks = {
        "name": "Nearest people",
        "mode": "markers+text",
        "text": list(map(label, names)),
        "textposition": sides[len(own) :],
        "textfont": {"color": MUTED, "size": 12},
        "marker": {"color": GREY, "size": 7},
        "hovertext": [f"{literal(row['person'])}, {row['period']}" for row in others.to_pylist()],
        "hoverinfo": "text",
    }
    traces = [
        trace
        | {"type": "scatter", "cliponaxis": False}
        | {"x": part["x"].to_pylist(), "y": part["y"].to_pylist()}
        for trace, part in ((route, own), (landmarks, others))
    ]
    bare = {"showticklabels": False, "showgrid": False, "zeroline": False, "linecolor": GREY}
    room = (np.ptp(points, axis=0) + 1e-6) * [0.14, 0.08]
    across, up = np.column_stack([points.min(axis=0) - room, points.max(axis=0) + room]).tolist()
    return figure(
        traces,
        xaxis=axis("First principal component", range=across, showline=True, **bare),
        yaxis=axis("Second principal component", range=up, showline=True, **bare),
        height=520,
    )


def label_sides(points: NDArray[np.float64], lengths: list[int], joined: int) -> list[str]:
    """For each point in turn, the side where its label covers least of what is drawn.

    A line joins the first `joined` points.
    """
    pixels = points / (np.ptp(points, axis=0) + 1e-9) * _PLOT
    directions = np.array(list(_SIDES.values()))
    line = np.linspace(pixels[: joined - 1], pixels[1:joined], 40).reshape(-1, 2)
    taken, sides = np.block([[pixels - 4, pixels + 4], [line - 1, line + 1]]), []
    for point, length in zip(pixels, lengths, strict=True):
        half = _CHARACTER * [length, 1] / 2
        centres = point + directions * (half + 5)
        boxes = np.hstack([centres - half, centres + half])[:, None]
        overlaps = np.minimum(boxes, taken)[..., 2:] - np.maximum(boxes, taken)[..., :2]
        best = overlaps.clip(0).prod(axis=2).sum(axis=1).argmin()
        taken = np.vstack([taken, boxes[best]])
        sides.append(list(_SIDES)[best])
    return sides
