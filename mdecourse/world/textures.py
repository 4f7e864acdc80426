"""Textures fixed to surfaces and averaged over each pixel's footprint, so they do not flicker."""

from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor

TEXELS = 256
TEXEL = 0.06  # metres
LEVELS = 8


def stripes(position: Tensor, footprint: Tensor, spacing: Tensor, size: Tensor) -> Tensor:
    """The share of each footprint covered by stripes of `size`, one centred every `spacing`."""

    def covered_up_to(end: Tensor) -> Tensor:
        whole = (end / spacing).floor()
        return whole * size + torch.minimum(end - whole * spacing, size)

    start = position + (size - footprint) / 2
    return (covered_up_to(start + footprint) - covered_up_to(start)) / footprint


def grain(position: Tensor, footprint: Tensor) -> Tensor:
    """Noise of about unit contrast (V, H, W) at positions (2, V, H, W), blurred to `footprint`."""
    level = ((footprint / TEXEL).log2() + 1).clamp(0, LEVELS - 1)
    across, along = position * (2 / (TEXELS * TEXEL))
    grid = torch.stack([across, along, level * (2 / (LEVELS - 1)) - 1], -1)
    noise = _noise().to(grid).expand(len(grid), 1, -1, -1, -1)
    return F.grid_sample(noise, grid[:, None], padding_mode="reflection", align_corners=True)[
        :, 0, 0
    ]


@cache
def _noise() -> Tensor:
    """(LEVELS, TEXELS, TEXELS): detail at every scale, each level twice as blurred as the last."""
    white = torch.randn(TEXELS, TEXELS, generator=torch.Generator().manual_seed(0))
    frequency = torch.hypot(torch.fft.fftfreq(TEXELS)[:, None], torch.fft.rfftfreq(TEXELS))
    spectrum = torch.fft.rfft2(white) * frequency / (frequency**2 + 1e-4)
    blur = 0.2 * 2.0 ** torch.arange(LEVELS)[:, None, None]  # A Gaussian's deviation, in texels.
    levels = torch.fft.irfft2(spectrum * torch.exp(-2 * (torch.pi * blur * frequency) ** 2))
    return levels / levels[0].std()
