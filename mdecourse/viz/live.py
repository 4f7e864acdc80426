"""Watching a model learn."""

import time

import numpy as np
from IPython.display import DisplayHandle, display
from matplotlib.figure import Figure

from mdecourse.data import Sample
from mdecourse.metrics import median
from mdecourse.model import Model
from mdecourse.viz.display import encode
from mdecourse.viz.figures import depth, grid, picture

CURVE = 2.0  # Inches added above the panels for the loss curve.


class LivePlot:
    """Pass it as `train(..., watch=LivePlot(samples))` to see the loss and some predictions.

    Args:
        samples: A small batch. Its depth, if it has any, is shown beside the prediction.
        every: Seconds between redraws, each of which costs a few training steps.
    """

    def __init__(self, samples: Sample, every: float = 8) -> None:
        self.samples, self.every = samples, every
        self.drawn, self.model = 0.0, 0
        self.handle: DisplayHandle | None = None

    def __call__(self, model: Model) -> None:
        if self.handle is None or self.model != id(model):  # Each run gets a figure of its own.
            self.handle = display(encode(self.draw(model)), display_id=True)
        elif model.finished or time.monotonic() - self.drawn > self.every:
            self.handle.update(encode(self.draw(model)))
        else:
            return
        self.drawn, self.model = time.monotonic(), id(model)

    def draw(self, model: Model) -> Figure:
        """The loss so far, above each sample's image, prediction and truth."""
        panels = []
        for index, guess in enumerate(model.predict(self.samples).depth):
            sample, title = self.samples[index], f"prediction at step {model.step}"
            panels.append(picture(sample.image, "image"))
            if sample.depth is None:
                panels.append(depth(guess / guess.median(), title, None, "depth / its median"))
                continue
            if model.recipe.kind != "metric" and (known := sample.depth > 0).any():
                guess = guess * median(sample.depth[known]) / median(guess[known])
                title += ", median-scaled"
            panels += [depth(guess, title), depth(sample.depth, "truth")]
        figure = grid(panels, len(panels) // len(self.samples.image))

        width, height = figure.get_size_inches()
        share = height / (height + CURVE)
        figure.set_size_inches(width, height + CURVE)
        for axes in figure.axes:
            x, y, w, h = axes.get_position(original=True).bounds
            axes.set_position((x, y * share, w, h * share))
        axes = figure.add_axes((0.08, share + 0.26 * (1 - share), 0.89, 0.68 * (1 - share)))
        steps, losses = np.array([(row["step"], row["loss"]) for row in model.history]).T
        window = min(25, len(losses))
        smooth = np.convolve(losses, np.ones(window) / window, "valid")
        axes.plot(steps, losses, color="C0", alpha=0.25, label="each batch")
        axes.plot(steps[window - 1 :], smooth, color="C0", label=f"mean of the last {window}")
        axes.set(xlim=(0, model.settings.steps), xlabel="step", ylabel="loss")
        axes.legend(loc="upper right", fontsize=8)
        axes.tick_params(labelsize=8)
        return figure
