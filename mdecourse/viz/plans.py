"""Maps and paths, seen from above."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from torch import Tensor

from mdecourse.viz.clouds import BACKGROUND

CELLS = 420  # Along the map's longer side.


def plan(points: Tensor, colours: Tensor, paths: Mapping[str, Tensor], unit: str = "m") -> Figure:
    """Draw points (N, 3) with colours (N, 3) from above, and named paths (F, 3) over them.

    The world's y must point down. Where points share a cell, the highest shows.
    """
    order = points[:, 1].argsort(descending=True)
    ground = points[order][:, [0, 2]].numpy(force=True)
    low, high = ground.min(0), ground.max(0)
    side = max((high - low).max(), 1e-9) / CELLS
    column, row = ((ground - low) / side).astype(int).T
    picture = np.full((row.max() + 1, column.max() + 1, 3), BACKGROUND)
    picture[row, column] = colours[order].numpy(force=True).clip(0, 1)

    figure = Figure(figsize=(8, 6), layout="constrained")
    axes = figure.subplots()
    axes.imshow(picture, origin="lower", extent=(low[0], high[0], low[1], high[1]))
    styles = [("cyan", "-"), ("orange", "--"), ("magenta", ":")]
    for index, (name, path) in enumerate(paths.items()):
        colour, line = styles[index % len(styles)]
        axes.plot(*path[:, [0, 2]].numpy(force=True).T, line, color=colour, label=name)
    axes.set(xlabel=f"x, to the right ({unit})", ylabel=f"z, ahead ({unit})", facecolor=BACKGROUND)
    axes.legend(fontsize=9)
    return figure
