"""From costs to disparity, in whole pixels and then in fractions of one."""

from collections.abc import Callable

import torch
from torch import Tensor


def winner_takes_all(volume: Tensor) -> Tensor:
    """Pick each pixel's cheapest disparity, and the smallest one in a tie.

    Args:
        volume: (B, D, H, W) costs.

    Returns:
        (B, 1, H, W) float32 disparity in whole pixels.
    """
    # This is argmin, which is several times slower on a CPU because it is not vectorised.
    count = volume.shape[1]
    dtype = torch.uint8 if count < 256 else torch.int16
    countdown = torch.arange(count, 0, -1, device=volume.device).to(dtype)[:, None, None]
    cheapest = (volume == volume.amin(dim=1, keepdim=True)).view(torch.uint8).to(dtype)
    return count - cheapest.mul_(countdown).amax(dim=1, keepdim=True).float()


def parabola_offset(before: Tensor, centre: Tensor, after: Tensor) -> Tensor:
    """Find the lowest point of the parabola through three costs, at -1, 0 and +1 pixels.

    Args:
        before: The costs at disparity d - 1, as floats of any shape.
        centre: The costs at d.
        after: The costs at d + 1.

    Returns:
        What to add to d, in pixels: from -0.5 to 0.5 if `centre` is the lowest of the three. It is
        0 where the parabola has no lowest point, because it is straight or opens downwards.
    """
    curvature = before - 2 * centre + after
    return (before - after) / torch.where(curvature > 0, 2 * curvature, torch.inf)


def refine(
    volume: Tensor,
    disparity: Tensor,
    fit: Callable[[Tensor, Tensor, Tensor], Tensor] = parabola_offset,
) -> Tensor:
    """Move whole disparities to the minimum of their costs, by at most half a pixel.

    Args:
        volume: (B, D, H, W) costs.
        disparity: (B, 1, H, W) in whole pixels. 0 and D - 1 lack a neighbour, and stay as they are.
        fit: A function to use in place of `parabola_offset`.

    Returns:
        (B, 1, H, W) float32 disparity in pixels.
    """
    index, last = disparity.long(), volume.shape[1] - 1
    costs = (volume.gather(1, (index + step).clamp(0, last)).float() for step in (-1, 0, 1))
    return index + fit(*costs).clamp(-0.5, 0.5).where((index > 0) & (index < last), 0)
