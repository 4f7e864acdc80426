"""A learner's result, drawn beside the target."""

import numpy as np
from matplotlib.figure import Figure
from torch import Tensor

from mdecourse import viz


def draw_comparison(got: Tensor, expected: Tensor) -> Figure:
    """Bars for one number, lines for a list, and the slice that differs most for maps."""
    got, expected = got.detach().double(), expected.detach().double()
    if got.ndim == 0:
        figure, axes = viz.chart("value", "")
        figure.set_figheight(1.6)
        axes.set_position((0.16, 0.32, 0.78, 0.6))
        values = [expected.item(), got.nan_to_num(0, 0, 0).item()]
        bars = axes.barh(["expected", "your result"], values, color=["C0", "C1"])
        axes.bar_label(bars, [f" {expected.item():.5g}", f" {got.item():.5g}"])
        axes.margins(x=0.15)
        return figure
    if got.ndim == 1:
        figure, axes = viz.chart("position in the result", "value")
        axes.plot(expected, "o-", label="expected", markersize=4)
        axes.plot(got, "x--", label="your result", markersize=4)
        axes.legend()
        return figure

    leading = got.shape[:-2]
    got, expected = (maps.reshape(-1, *maps.shape[-2:]) for maps in (got, expected))
    difference = got - expected
    worst = difference.abs().nan_to_num(1e9, 1e9).sum((1, 2)).argmax()
    reach = difference[worst].nan_to_num(0, 0, 0).abs().max().item() or 1
    index = ", ".join([*map(str, np.unravel_index(int(worst), leading)), ":", ":"])
    figure = viz.grid(
        [
            viz.heat(got[worst], f"your result[{index}]", "value"),
            viz.heat(expected[worst], "expected", "value"),
            viz.heat(
                difference[worst], "difference", "yours - expected", (-reach, reach), "RdBu_r"
            ),
        ]
    )
    for axes in figure.axes[:3]:  # The slice need not be a picture.
        axes.set_xlabel("last index")
    figure.axes[0].set_ylabel("second last index")
    return figure
