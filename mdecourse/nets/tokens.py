"""A transformer's layers, for maps (B, C, H, W) whose pixels are its tokens.

Maps are stored channels-last, so turning them into tokens and back copies nothing.
"""

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def to_tokens(maps: Tensor) -> Tensor:
    """(B, C, H, W) to (B, H * W, C), row by row."""
    return maps.permute(0, 2, 3, 1).flatten(1, 2)


def to_maps(tokens: Tensor, size: Sequence[int]) -> Tensor:
    """Undo `to_tokens`."""
    return tokens.unflatten(1, tuple(size)).permute(0, 3, 1, 2)


def pad_to_multiple(maps: Tensor, multiple: int) -> Tensor:
    """Add zeros below and to the right of maps (..., H, W), until both sides divide."""
    below, right = ((side + multiple - 1) // multiple * multiple - side for side in maps.shape[-2:])
    return F.pad(maps, (0, right, 0, below))


def pool_to(maps: Tensor, grid: Sequence[int]) -> Tensor:
    """Adaptive average pooling, as two matrix products, which ONNX takes at any size."""

    def means(cells: int, side: int) -> Tensor:
        cell, pixel = (torch.arange(count, device=maps.device) for count in (cells, side))
        start = cell[:, None] * side
        inside = ((pixel + 1) * cells > start) & (pixel * cells < start + side)
        return inside.to(maps) / inside.sum(1, keepdim=True)

    return means(grid[0], maps.shape[-2]) @ maps @ means(grid[1], maps.shape[-1]).T


def position_code(like: Tensor, channels: int) -> Tensor:
    """Waves (1, channels, H, W) along the rows and columns of a map, of 1 to 1/100 radian a cell.

    Attention alone cannot tell where a token is. `channels` must divide by 4.
    """
    height, width = like.shape[-2:]
    rates = torch.linspace(0, -math.log(100), channels // 4, device=like.device).exp()
    rows, columns = (torch.arange(side, device=like.device) for side in (height, width))
    angles = [rates[:, None, None] * line for line in (rows[:, None], columns)]
    waves = [wave.expand(-1, height, width) for a in angles for wave in (a.sin(), a.cos())]
    return torch.cat(waves)[None].to(like)


class Pointwise(nn.Linear):
    """A linear layer on each pixel: the same as a 1 x 1 convolution."""

    def forward(self, maps: Tensor) -> Tensor:
        return super().forward(maps.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)


class ChannelNorm(nn.LayerNorm):
    """Layer normalisation of each pixel's channels."""

    def forward(self, maps: Tensor) -> Tensor:
        return super().forward(maps.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)


class LayerScale(nn.Module):
    """A learned factor on each channel. It starts tiny, so a new residual branch does no harm."""

    def __init__(self, width: int, start: float) -> None:
        super().__init__()
        self.factor = nn.Parameter(torch.full((width,), start))

    def forward(self, maps: Tensor) -> Tensor:
        return maps * self.factor[:, None, None]


class Patches(nn.Conv2d):
    """Turn each square of `size` x `size` pixels into one token."""

    def __init__(self, inputs: int, outputs: int, size: int) -> None:
        super().__init__(inputs, outputs, size, size)

    def forward(self, maps: Tensor) -> Tensor:
        return super().forward(pad_to_multiple(maps, self.stride[0]))


def mlp(width: int, ratio: int, outputs: int = 0) -> nn.Module:
    """Widen each token `ratio` times, apply GELU, and narrow it again."""
    hidden = ratio * width
    return nn.Sequential(Pointwise(width, hidden), nn.GELU(), Pointwise(hidden, outputs or width))


class Block(nn.Module):
    """A transformer block: the tokens confer, and then each thinks alone. Both are residual."""

    def __init__(self, width: int, confer: nn.Module, think: nn.Module) -> None:
        super().__init__()
        self.confer, self.think = confer, think
        self.first_norm, self.second_norm = ChannelNorm(width), ChannelNorm(width)

    def forward(self, maps: Tensor, *context: Tensor) -> Tensor:
        maps = maps + self.confer(self.first_norm(maps), *context)
        return maps + self.think(self.second_norm(maps))
