"""The decoder of Wofk, Ma, Yang, Karaman and Sze (2019)."""

import itertools
from collections.abc import Sequence

import torch.nn.functional as F
from torch import Tensor, nn

from mdecourse.nets.blocks import enlarge
from mdecourse.nets.mobile import separable


class FastDecoder(nn.Module):
    """Convolve *before* enlarging, where there are a quarter of the pixels, and *add* the skips.

    Only the finest three are added. A `last` width adds a climb to the picture's own size.
    """

    def __init__(self, encoder_channels: Sequence[int], last: int = 0) -> None:
        super().__init__()
        widths = list(reversed(encoder_channels))
        self.layers = nn.ModuleList(
            separable(wide, width, kernel=5) for wide, width in itertools.pairwise(widths)
        )
        self.last = separable(widths[-1], last, kernel=5) if last else None
        self.channels = [last or widths[-1]]

    def forward(self, maps: list[Tensor], size: Sequence[int]) -> list[Tensor]:
        x = maps[-1]
        for layer, level in zip(self.layers, reversed(range(len(maps) - 1)), strict=True):
            x = enlarge(layer(x), maps[level], "nearest")
            x = x + maps[level] if level < 3 else x
        return [x if self.last is None else F.interpolate(self.last(x), tuple(size))]
