"""How different two pictures look, pixel by pixel."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from mdecourse.geometry.precision import full_precision


def _window_sum(maps: Tensor) -> Tensor:
    rows = (maps[..., :-2, :] + maps[..., 2:, :]).add_(maps[..., 1:-1, :])
    return (rows[..., :-2] + rows[..., 2:]).add_(rows[..., 1:-1])


class _WindowMean(torch.autograd.Function):
    """`avg_pool2d(maps, 3, stride=1)`, several times faster on a CPU in both directions."""

    @staticmethod
    def forward(ctx: Any, maps: Tensor) -> Tensor:
        return _window_sum(maps).mul_(1 / 9)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        # Each pixel lies in nine windows, so its gradient is a window mean again.
        return _window_sum(F.pad(gradient, (2, 2, 2, 2))).mul_(1 / 9)


@full_precision
def ssim_error(a: Tensor, b: Tensor) -> Tensor:
    """(1 - SSIM) / 2 on 3 x 3 windows of pictures (..., C, H, W) in [0, 1]. Shapes broadcast.

    It is 0 where the windows agree in brightness, contrast and pattern, and at most 1.
    """
    a, b = (F.pad(x.flatten(0, -3), (1,) * 4, "reflect").unflatten(0, x.shape[:-2]) for x in (a, b))
    mean = _WindowMean.apply
    # Written in the difference a - b, both factors of SSIM are 1 minus a ratio that is small.
    mean_a, mean_b = mean(a), mean(b)
    gap, brightness = (mean_a - mean_b).square(), torch.addcmul(mean_b.square(), mean_a, mean_a)
    variances = mean(a * a) + (mean(b * b) + 0.03**2) - brightness
    luminance = 1 - gap / (brightness + 0.01**2)
    structure = 1 - (mean((a - b).square()) - gap) / variances
    return 0.5 - 0.5 * luminance * structure


@full_precision
def photometric_error(a: Tensor, b: Tensor, ssim_weight: float = 0.85) -> Tensor:
    """A blend of `ssim_error` and |a - b|, averaged over colours: (..., C, H, W) to (..., H, W)."""
    error = (a - b).abs().mean(-3)
    return error.lerp(ssim_error(a, b).mean(-3), ssim_weight) if ssim_weight else error
