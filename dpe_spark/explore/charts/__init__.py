"""Plotly figures, each drawn from one table of `open_lake` or of `Views`."""

from dpe_spark.explore.charts.counts import articles, distribution, mentions, ranking, shares
from dpe_spark.explore.charts.findings import changes, contrast, role, similarity
from dpe_spark.explore.charts.space import path

__all__ = [
    "articles",
    "changes",
    "contrast",
    "distribution",
    "mentions",
    "path",
    "ranking",
    "role",
    "shares",
    "similarity",
]
