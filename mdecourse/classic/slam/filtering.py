"""A depth filter: a Gaussian belief in each pixel's log depth, which each new view narrows."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from mdecourse.geometry import warp

TRIALS, REACH = 9, 2.5  # So many depths are tried, within so many deviations of the belief.
WINDOW = 7  # Pixels along each side of the patch that is compared.
NOISE = 0.01  # Of brightness, even where a patch fits perfectly.
INDEPENDENT = 3  # The pixels of a patch err together, so they count as only so many.


def flip_belief(depth: Tensor, mirrored: Tensor, floor: float) -> tuple[Tensor, Tensor]:
    """A belief from two predictions, which should agree: for a picture and for its mirror image.

    Args:
        depth: (B, 1, H, W), predicted for the pictures.
        mirrored: (B, 1, H, W), predicted for the mirrored pictures, and still mirrored.
        floor: The standard deviation of log depth where the two agree.

    Returns:
        Two maps (B, 1, H, W), for the pictures as they are: the mean of the two log depths, and
        the variance, floor^2 + (the difference of the two log depths)^2.
    """
    first, second = depth.log(), mirrored.flip(-1).log()
    return (first + second) / 2, floor**2 + (first - second) ** 2


def update_belief(
    mean: Tensor, variance: Tensor, measured: Tensor, noise: Tensor
) -> tuple[Tensor, Tensor]:
    """Combine a Gaussian belief with an independent measurement. All four have one shape.

    Args:
        mean, variance: The belief so far.
        measured: The measurement. It is always finite.
        noise: Its variance, which is infinite where nothing could be measured.

    Returns:
        The new mean and variance.
    """
    gain = variance / (variance + noise)
    return mean + gain * (measured - mean), (1 - gain) * variance


def measure_depth(
    target: Tensor,
    source: Tensor,
    source_from_target: Tensor,
    K: Tensor,
    mean: Tensor,
    variance: Tensor,
) -> tuple[Tensor, Tensor]:
    """Search each pixel's epipolar line, but only as far as the belief allows.

    Args:
        target, source: (1, C, H, W) in [0, 1].
        source_from_target: (1, 4, 4), in the belief's unit.
        K: (1, 3, 3) in pixels.
        mean, variance: (1, 1, H, W) of the target's log depth.

    Returns:
        The log depth at which a patch fits best, and its variance. That is large where the fit
        hardly changes with depth, and infinite where no best depth was found.
    """
    step = _smooth(variance).sqrt() * 2 * REACH / (TRIALS - 1)
    offsets = torch.arange(TRIALS).to(mean).view(-1, 1, 1, 1) - TRIALS // 2
    grey = source.mean(1, True).expand(TRIALS, -1, -1, -1)
    rebuilt, valid = warp(grey, (mean + offsets * step).exp(), source_from_target, K)
    difference = rebuilt - target.mean(1, True)
    costs = _smooth(difference**2) - _smooth(difference) ** 2  # A change of exposure is free.

    # A parabola through the lowest three gives the best depth, and its width the doubt.
    best = costs.min(0, keepdim=True).indices.clamp(1, TRIALS - 2)
    before, lowest, after = (costs.gather(0, best + shift) for shift in (-1, 0, 1))
    bend = (before + after - 2 * lowest).clamp(min=1e-12)
    found = valid.all(0, keepdim=True) & (lowest < before) & (lowest < after)
    place = best - TRIALS // 2 + (before - after) / (2 * bend)
    noise = 2 * (lowest + NOISE**2) / (INDEPENDENT * bend) * step**2
    return mean + (place * step).where(found, 0), noise.where(found, torch.inf)


def filter_depth(
    target: Tensor,
    sources: Tensor,
    source_from_target: Tensor,
    K: Tensor,
    belief: tuple[Tensor, Tensor],
    update: Callable[..., tuple[Tensor, Tensor]] = update_belief,
) -> tuple[Tensor, Tensor]:
    """Narrow a belief about `target` (1, C, H, W) by S `sources`, with their poses (S, 4, 4)."""
    for source, pose in zip(sources, source_from_target, strict=True):
        belief = update(*belief, *measure_depth(target, source[None], pose[None], K, *belief))
    return belief


def _smooth(maps: Tensor) -> Tensor:
    """The mean over each window. Sums of slices are many times faster than `avg_pool2d`."""
    height, width = maps.shape[-2:]
    maps = F.pad(maps, (WINDOW // 2,) * 4, "replicate")
    maps = sum((maps[..., k : k + height, :] for k in range(1, WINDOW)), maps[..., :height, :])
    return sum((maps[..., k : k + width] for k in range(1, WINDOW)), maps[..., :width]) / WINDOW**2
