"""Finding and mending the mistakes in a disparity map."""

import torch
import torch.nn.functional as F
from torch import Tensor

from mdecourse.classic.stereo._tensors import shifted_views


def right_view(volume: Tensor) -> Tensor:
    """Re-index a (B, D, H, W) volume by the right image's pixels, with no new matching.

    Right column x at disparity d is left column x + d. Past the border it has the highest cost.
    """
    padded = F.pad(volume, (0, volume.shape[1]), value=volume.amax().item()).contiguous()
    batch, disparity, row, column = padded.stride()
    return padded.as_strided(volume.shape, (batch, disparity + column, row, column))


def left_right_check(left: Tensor, right: Tensor, tolerance: float = 1) -> Tensor:
    """Keep the left pixels whose match in the right image points back at them.

    Args:
        left: (B, 1, H, W) disparity of the left image, in pixels.
        right: The same for the right image, whose column x is left column x + d.
        tolerance: How far the two may differ, in pixels.

    Returns:
        (B, 1, H, W) bool, False for occluded pixels and for most mismatches.
    """
    width = left.shape[-1]
    column = torch.arange(width, device=left.device) - left.round().long()
    answer = right.gather(-1, column.clamp(0, width - 1))
    return (column >= 0) & ((left - answer).abs() <= tolerance)


def remove_speckles(disparity: Tensor, valid: Tensor) -> Tensor:
    """Distrust small islands, before `fill_holes` can smear them along their rows.

    A pixel stays valid if, of 25 samples in the 9 x 9 window around it, at least 10 are valid and
    within 2 pixels of its disparity.

    Args:
        disparity: (B, 1, H, W) in pixels.
        valid: (B, 1, H, W) bool.

    Returns:
        (B, 1, H, W) bool.
    """
    votes = torch.zeros_like(valid, dtype=torch.uint8)
    for sample in shifted_views(disparity.where(valid, torch.inf), rows=4, columns=4, stride=2):
        votes += ((sample - disparity).abs_() <= 2).view(torch.uint8)
    return valid & (votes >= 10)


def fill_holes(disparity: Tensor, valid: Tensor) -> Tensor:
    """Give each hole the disparity of the farther of the valid pixels at its two ends in the row.

    Most holes are background that something nearer hides from the right camera.

    Args:
        disparity: (B, 1, H, W) in pixels.
        valid: (B, 1, H, W) bool, False in the holes.

    Returns:
        (B, 1, H, W) disparity in pixels, and 0 in a row with no valid pixel.
    """
    columns = torch.arange(disparity.shape[-1], device=disparity.device)

    def from_the_left(disparity: Tensor, valid: Tensor) -> Tensor:
        last_valid = (columns * valid).cummax(dim=-1).values
        return disparity.where(valid, torch.inf).gather(-1, last_valid)

    from_the_right = from_the_left(disparity.flip(-1), valid.flip(-1)).flip(-1)
    return from_the_left(disparity, valid).minimum(from_the_right).nan_to_num(posinf=0)


def median_filter(disparity: Tensor) -> Tensor:
    """Remove streaks from a (B, 1, H, W) map: the median of five pixels down, then five across."""
    for rows, columns in ((2, 0), (0, 2)):
        a, b, c, d, e = shifted_views(disparity, rows, columns)
        # Neither the least nor the greatest of four values can be the median of five, which leaves
        # the middle two and the fifth. This is far quicker than sorting.
        p, q = a.minimum(b).maximum(c.minimum(d)), a.maximum(b).minimum(c.maximum(d))
        disparity = e.clamp(p.minimum(q), p.maximum(q))
    return disparity
