"""What a disparity map is worth: its depth in metres, and its share of wrong pixels."""

import torch
from torch import Tensor

from mdecourse.errors import UserError


def depth_from_disparity(disparity: Tensor, focal: float, baseline: float) -> Tensor:
    """Turn disparity into depth. By similar triangles, disparity / focal = baseline / depth.

    Args:
        disparity: (B, 1, H, W) in pixels. Zero or less means that no match was found.
        focal: The focal length in pixels.
        baseline: How far apart the two cameras are, in metres.

    Returns:
        (B, 1, H, W) depth in metres, and 0 where no match was found.
    """
    # A missing match is treated as an infinite disparity, so that nothing is divided by zero.
    return focal * baseline / torch.where(disparity > 0, disparity, torch.inf)


def bad_pixels(disparity: Tensor, truth: Tensor, threshold: float = 2) -> float:
    """The share, from 0 to 1, of the known pixels that are wrong by more than `threshold` pixels.

    Args:
        disparity: (B, 1, H, W) in pixels. NaN counts as wrong.
        truth: The same shape; 0, inf or NaN where unknown.
        threshold: The largest error that still counts as right, in pixels.
    """
    if disparity.shape != truth.shape:
        raise UserError(
            f"The disparity is {tuple(disparity.shape)} but the truth is {tuple(truth.shape)}. "
            "Give both the same shape."
        )
    known = truth.isfinite() & (truth > 0)
    if not known.any():
        raise UserError("The truth has no known pixel. Give disparities that are above 0.")
    good = (disparity - truth).abs() <= threshold
    return int((known & ~good).sum()) / int(known.sum())
