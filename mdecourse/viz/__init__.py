"""Figures and widgets. Near is bright, and panels with one label share one colour scale."""

from mdecourse.viz.display import explore, show, table
from mdecourse.viz.figures import Panel, chart, depth, disparity, grid, heat, mask, picture
from mdecourse.viz.live import LivePlot

__all__ = [
    "LivePlot",
    "Panel",
    "chart",
    "depth",
    "disparity",
    "explore",
    "grid",
    "heat",
    "mask",
    "picture",
    "show",
    "table",
]
