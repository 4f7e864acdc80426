"""Attention inside square windows, which may be shifted (Liu and colleagues, 2021)."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from mdecourse.nets.attention import Attention
from mdecourse.nets.blocks import crop_like
from mdecourse.nets.tokens import pad_to_multiple


def split_windows(maps: Tensor, size: int, shift: int) -> Tensor:
    """Cut maps into square windows of tokens.

    The first window's top left pixel is at row and column `shift`. What lies above it or to its
    left wraps round to the far side.

    Args:
        maps: (B, C, H, W), where H and W are multiples of `size`.
        size: The side of a window.
        shift: From 0 to size - 1.

    Returns:
        (B * windows, size * size, C). All of the first image's windows come first. Windows, and
        the tokens in a window, are in reading order: along a row, then down.
    """
    batch, channels, height, width = maps.shape
    maps = maps.roll((-shift, -shift), dims=(2, 3))
    grid = maps.reshape(batch, channels, height // size, size, width // size, size)
    return grid.permute(0, 2, 4, 3, 5, 1).reshape(-1, size * size, channels)


def join_windows(windows: Tensor, shape: Sequence[int], size: int, shift: int) -> Tensor:
    """Undo `split_windows`, for maps whose height and width were `shape`."""
    height, width, channels = *shape, windows.shape[-1]
    grid = windows.reshape(-1, height // size, width // size, size, size, channels)
    maps = grid.transpose(2, 3).reshape(-1, height, width, channels)
    return maps.roll((shift, shift), dims=(1, 2)).permute(0, 3, 1, 2)


def window_mask(maps: Tensor, size: int, shift: int) -> Tensor:
    """Which tokens of each window (windows, N, N) may meet: not across the wrap, nor padding."""
    rows, columns = (torch.arange(side, device=maps.device) for side in maps.shape[-2:])
    region = 1 + (rows[:, None] < shift).long() + 2 * (columns < shift).long()  # Padding gets 0.
    labels = split_windows(pad_to_multiple(region[None, None], size), size, shift)
    return labels == labels.mT


class WindowAttention(Attention):
    """`Attention` within each window, with a learned bias for each offset between two tokens."""

    def __init__(self, width: int, heads: int, size: int, shift: int = 0) -> None:
        super().__init__(width, heads)
        self.size, self.shift, self.split_windows = size, shift, split_windows
        self.table = nn.Parameter(0.02 * torch.randn(heads, (2 * size - 1) ** 2))

    def forward(self, maps: Tensor, context: Tensor | None = None) -> Tensor:
        size, shift, padded = self.size, self.shift, pad_to_multiple(maps, self.size)
        tokens = others = self.split_windows(padded, size, shift)
        if context is not None:
            others = self.split_windows(pad_to_multiple(context, size), size, shift)

        line = torch.arange(size, device=maps.device)
        places = (line[:, None] * (2 * size - 1) + line).flatten()  # Their gaps are all unlike.
        bias = self.table[:, places[:, None] - places + 2 * size * (size - 1)]  # (heads, N, N)
        bias = bias.where(window_mask(maps, size, shift)[:, None], -math.inf)
        mixed = self.among(tokens, others, bias.repeat(maps.shape[0], 1, 1, 1))
        return crop_like(join_windows(mixed, padded.shape[-2:], size, shift), maps)
