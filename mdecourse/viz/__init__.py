"""Figures and widgets. Near is bright, and panels with one label share one colour scale."""

from mdecourse.viz.clouds import cloud
from mdecourse.viz.display import explore, markdown, show, table
from mdecourse.viz.figures import Panel, chart, depth, disparity, grid, heat, mask, picture
from mdecourse.viz.keyed import flow, labels
from mdecourse.viz.live import LivePlot
from mdecourse.viz.plans import plan

__all__ = [
    "LivePlot",
    "Panel",
    "chart",
    "cloud",
    "depth",
    "disparity",
    "explore",
    "flow",
    "grid",
    "heat",
    "labels",
    "markdown",
    "mask",
    "picture",
    "plan",
    "show",
    "table",
]
