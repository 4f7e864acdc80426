"""The whole matcher.

It keeps its volumes in single bytes, because its time goes on moving them through memory.
"""

from numbers import Integral

import torch
from torch import Tensor

from mdecourse.classic.stereo._tensors import to_grey
from mdecourse.classic.stereo.aggregation import aggregate_coarsely, window_sum
from mdecourse.classic.stereo.cleanup import (
    fill_holes,
    left_right_check,
    median_filter,
    remove_speckles,
    right_view,
)
from mdecourse.classic.stereo.costs import census_cost, gradient_cost
from mdecourse.classic.stereo.selection import refine, winner_takes_all
from mdecourse.errors import UserError

# The most entries, H * W * (max_disparity + 1), in the volume of one pair. Each takes up to seven
# bytes at the peak. KITTI needs up to 0.1 billion, and half-size Middlebury up to 0.6 billion.
MAX_ENTRIES = 10**9


def match(left: Tensor, right: Tensor, max_disparity: int) -> Tensor:
    """Find a disparity for every left pixel by semi-global matching (Hirschmüller, 2008).

    Args:
        left: (B, 3, H, W) or grey (B, 1, H, W) floats in [0, 1].
        right: The same shape, rectified so that a point lies on the same row in both images.
        max_disparity: The largest disparity to try, in pixels, from 1 to W - 1.

    Returns:
        (B, 1, H, W) float32 disparity in pixels, from 0 to `max_disparity`. Pixels that the right
        camera cannot see take the disparity of the background beside them.

    Raises:
        UserError: The input is not as above, or one pair needs more than `MAX_ENTRIES` costs.
    """
    _check(left, right, max_disparity)
    max_disparity = int(max_disparity)  # it may be a NumPy integer
    if len(left) * left[0, 0].numel() * (max_disparity + 1) > MAX_ENTRIES:
        pairs = zip(left.split(1), right.split(1), strict=True)
        return torch.cat([match(*pair, max_disparity) for pair in pairs])
    left, right = to_grey(left), to_grey(right)

    costs = census_cost(left, right, max_disparity)
    costs += gradient_cost(left, right, max_disparity)
    costs = window_sum(costs, 3)
    costs >>= 2  # now at most 27, so that a cost and four messages of 40 fit in a byte
    total = aggregate_coarsely(costs, small_penalty=4, large_penalty=40, image=left)

    disparity = winner_takes_all(total)
    valid = left_right_check(disparity, winner_takes_all(right_view(total)), tolerance=0)
    valid = remove_speckles(disparity, valid)
    disparity = refine(total, disparity)
    return median_filter(fill_holes(disparity, valid))


def _check(left: Tensor, right: Tensor, max_disparity: int) -> None:
    """Refuse what `match` cannot use, the cheap tests first."""
    images = {"left": left, "right": right}
    for name, image in images.items():
        if not isinstance(image, Tensor):
            raise UserError(f"The {name} image is a {type(image).__name__}. Give a torch.Tensor.")
        if image.ndim != 4 or image.shape[1] not in (1, 3) or image.numel() == 0:
            raise UserError(
                f"The {name} image is {tuple(image.shape)}. Give a batch of shape (B, 3, H, W) or "
                "(B, 1, H, W); image[None] makes a batch of one."
            )
        if not image.is_floating_point():
            raise UserError(f"The {name} image is {image.dtype}. Give floats in [0, 1]: x / 255.")
    if left.shape != right.shape or left.device != right.device:
        raise UserError(
            f"The left image is {tuple(left.shape)} on {left.device} but the right is "
            f"{tuple(right.shape)} on {right.device}. Give both the same shape and device."
        )
    height, width = left.shape[-2:]
    if not isinstance(max_disparity, Integral) or not 1 <= max_disparity < width:
        raise UserError(
            f"max_disparity is {max_disparity!r}. "
            f"Give an integer that is at least 1 and below the width, {width}."
        )
    if height * width * (int(max_disparity) + 1) > MAX_ENTRIES:
        raise UserError(
            f"{height} x {width} pixels at {max_disparity + 1} disparities is over the limit of "
            f"{MAX_ENTRIES:,} costs. Shrink the images, and max_disparity with them."
        )
    for name, image in images.items():
        low, high = (value.item() for value in image.aminmax())
        # Bicubic resizing and added noise overshoot a little, which does no harm. NaN fails too.
        if not (low >= -0.5 and high <= 1.5):
            raise UserError(
                f"The {name} image has values from {low:g} to {high:g}. "
                "Give finite values in [0, 1]; divide by 255 if they go up to 255."
            )
