"""Fitting what a prediction cannot know, its scale or its scale and shift, to the truth."""

from collections.abc import Callable

from torch import Tensor

from mdecourse.geometry import Kind

ALIGNMENT_FOR: dict[Kind, str] = {
    "metric": "none",
    "relative": "median",
    "affine-inverse": "inverse-scale-shift",
}


def median(values: Tensor) -> Tensor:
    """The median of (N,) values. For even N, `torch.median` would take the lower middle one."""
    return (values.median() - (-values).median()) / 2


def typical_depth(depth: Tensor) -> Tensor:
    """Return the median of the known depths: half of them are nearer, and half are farther.

    Args:
        depth: A map of any shape, in metres; 0 where unknown.

    Returns:
        One number in metres, as a tensor.
    """
    return depth[depth > 0].median()


def align_median(prediction: Tensor, truth: Tensor) -> Tensor:
    """Scale a whole prediction so that, on the known pixels, its median is that of the truth.

    Use `median`, which takes the mean of the two middle values of an even number, as papers do.

    Args:
        prediction: One image's depth up to scale, in any shape.
        truth: Depth in metres, in the same shape; 0 where unknown.

    Returns:
        Depth in metres, in the same shape, at the unknown pixels too.
    """
    known = truth > 0
    return prediction * median(truth[known]) / median(prediction[known])


def fit_line(x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """Find the scale and shift for which scale * x + shift is nearest to y, by least squares.

    Args:
        x, y: (N,) values. If every x is the same, the scale is 0.

    Returns:
        The scale and the shift, each one number as a tensor.
    """
    centred = x - x.mean()
    scale = (centred * y).sum() / centred.square().sum() if x.max() > x.min() else 0 * x[0]
    return scale, y.mean() - scale * x.mean()


def align_depth(prediction: Tensor, truth: Tensor) -> Tensor:
    """Fit a * prediction + b to the known truth. The result can be negative, so clamp it."""
    scale, shift = fit_line(prediction[truth > 0], truth[truth > 0])
    return scale * prediction + shift


def align_inverse(
    inverse: Tensor,
    truth: Tensor,
    max_depth: float = 1000,
    fit: Callable[[Tensor, Tensor], tuple[Tensor, Tensor]] = fit_line,
) -> Tensor:
    """Fit a * inverse + b to 1 / truth by least squares, and return it as depth.

    Args:
        inverse: Predicted inverse depth, of unknown scale and shift, in any shape.
        truth: Depth in metres in the same shape; 0 where unknown. Two known pixels are enough.
        max_depth: The depth given to pixels whose fit is lower than 1 / max_depth, or negative.
        fit: Called as `a, b = fit(x, y)`, on two flat lists.
    """
    scale, shift = fit(inverse[truth > 0], 1 / truth[truth > 0])
    return 1 / (scale * inverse + shift).clamp(min=1 / max_depth)
