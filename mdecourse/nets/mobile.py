"""Cheap convolutions, in which one layer mixes places and another mixes channels."""

from collections.abc import Callable, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mdecourse.nets.blocks import conv_block
from mdecourse.nets.encoders import Stages


def depthwise_filter(maps: Tensor, kernels: Tensor, dilation: int) -> Tensor:
    """Filter each channel with a kernel of its own, as a convolution layer does (unflipped).

    Args:
        maps: (B, C, H, W).
        kernels: (C, k, k), where k is odd.
        dilation: The step between the pixels that a kernel reads.

    Returns:
        (B, C, H, W). Beyond the border there are zeros.
    """
    reach = dilation * (kernels.shape[-1] // 2)
    return F.conv2d(maps, kernels[:, None], padding=reach, dilation=dilation, groups=len(kernels))


def depthwise(width: int, kernel: int = 3, stride: int = 1, bias: bool = True) -> nn.Module:
    """A layer that filters each channel alone."""
    return nn.Conv2d(width, width, kernel, stride, kernel // 2, groups=width, bias=bias)


def depthwise_block(width: int, kernel: int = 3, stride: int = 1) -> nn.Module:
    """`depthwise`, batch normalisation and ReLU."""
    layers = depthwise(width, kernel, stride, False), nn.BatchNorm2d(width), nn.ReLU(inplace=True)
    return nn.Sequential(*layers)


def separable(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Module:
    """MobileNet's stand-in for `conv_block`: filter each channel, then mix them at each pixel."""
    filters = depthwise_block(inputs, kernel, stride)
    return nn.Sequential(filters, conv_block(inputs, outputs, kernel=1))


class InvertedResidual(nn.Module):
    """MobileNetV2's block: widen, filter each channel, and narrow again with no ReLU."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1, ratio: int = 4) -> None:
        super().__init__()
        self.residual, hidden = inputs == outputs and stride == 1, ratio * inputs
        self.widen = conv_block(inputs, hidden, kernel=1)
        self.filter = depthwise_block(hidden, 3, stride)
        narrow = nn.Conv2d(hidden, outputs, 1, bias=False)
        self.narrow = nn.Sequential(narrow, nn.BatchNorm2d(outputs))

    def forward(self, maps: Tensor) -> Tensor:
        result = self.narrow(self.filter(self.widen(maps)))
        return maps + result if self.residual else result


class Ghost(nn.Module):
    """Compute half of the channels properly, and filter those to get the other half cheaply."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.proper, self.cheap = nn.Conv2d(inputs, outputs // 2, 1), depthwise(outputs // 2)

    def forward(self, maps: Tensor) -> Tensor:
        half = self.proper(maps)
        return torch.cat([half, self.cheap(half)], dim=1)


def encoder_of(
    block: Callable[[int, int, int], nn.Module], widths: Sequence[int], depths: Sequence[int]
) -> Stages:
    """A plain first layer, then `depths` blocks (inputs, outputs, stride) at each coarser size."""
    stages = [conv_block(5, widths[0], stride=2)]
    for before, width, depth in zip(widths, widths[1:], depths, strict=False):
        more = [block(width, width, 1) for _ in range(depth - 1)]
        stages.append(nn.Sequential(block(before, width, 2), *more))
    return Stages(stages, widths)
