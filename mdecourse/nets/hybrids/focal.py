"""The encoders of Manimaran and Swaminathan (2022): dense convolutions, and focal attention."""

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mdecourse.nets.attention import Attention
from mdecourse.nets.blocks import conv_block, crop_like, normalise
from mdecourse.nets.encoders import Encoder, Stages
from mdecourse.nets.mobile import encoder_of
from mdecourse.nets.swin import WINDOW, token_stage
from mdecourse.nets.tokens import pad_to_multiple
from mdecourse.nets.windows import join_windows, split_windows


def surroundings(maps: Tensor, size: int, reach: int) -> Tensor:
    """Each window's tokens with a rim of `reach`: (B * windows, (size + 2 reach)^2, C)."""
    side = size + 2 * reach
    columns = F.unfold(maps, side, padding=reach, stride=size).unflatten(1, (-1, side * side))
    return columns.permute(0, 3, 2, 1).flatten(0, 1)


class FocalAttention(Attention):
    """In one softmax: the tokens in and around a window, and a summary of each window nearby."""

    RIM, REACH = 1, 2  # In tokens, and in windows.

    def __init__(self, width: int, heads: int) -> None:
        super().__init__(width, heads)
        self.summary = nn.Parameter(torch.full((WINDOW**2,), WINDOW**-2.0))
        self.position = nn.Sequential(nn.Linear(2, 16), nn.GELU(), nn.Linear(16, heads, bias=False))

    def _offered(self, maps: Tensor, summary: Tensor) -> Tensor:
        """The fine tokens and then the summaries that each window may read."""
        rows, columns = (side // WINDOW for side in maps.shape[-2:])
        pooled = (summary @ split_windows(maps, WINDOW, 0)).unflatten(0, (-1, rows, columns))
        coarse = surroundings(pooled.permute(0, 3, 1, 2), 1, self.REACH)
        return torch.cat([surroundings(maps, WINDOW, self.RIM), coarse], dim=1)

    def forward(self, maps: Tensor, context: Tensor | None = None) -> Tensor:
        def places(reach: float, step: int) -> Tensor:  # From the middle of the window.
            line = (torch.arange(int(2 * reach) + 1, device=maps.device) - reach) * step / WINDOW
            return torch.cartesian_prod(line, line).to(self.summary)

        half, padded = (WINDOW - 1) / 2, pad_to_multiple(maps, WINDOW)
        offered = torch.cat([places(half + self.RIM, 1), places(self.REACH, WINDOW)])
        bias = self.position(offered - places(half, 1)[:, None]).permute(2, 0, 1)  # (heads, N, M)
        real = pad_to_multiple(torch.ones_like(maps[:, :1]), WINDOW)
        real = self._offered(real, torch.ones_like(self.summary)).mT > 0  # (B * windows, 1, M)
        tokens, others = split_windows(padded, WINDOW, 0), self._offered(padded, self.summary)
        mixed = self.among(tokens, others, bias.where(real[:, None], -math.inf))
        return crop_like(join_windows(mixed, padded.shape[-2:], WINDOW, 0), maps)


class DenseBlock(nn.Module):
    """After a first layer, each of two more reads all that came before, and adds to it."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        growth = outputs // 4
        self.first = conv_block(inputs, 2 * growth, stride)
        self.layers = nn.ModuleList(conv_block(count * growth, growth) for count in (2, 3))

    def forward(self, maps: Tensor) -> Tensor:
        maps = self.first(maps)
        for layer in self.layers:
            maps = torch.cat([maps, layer(maps)], dim=1)
        return maps


class TwinEncoder(Encoder):
    """A DenseNet's four maps. The finest is joined by a greyscale branch, and the two coarsest by
    a focal transformer's `widths`. The branches meet nowhere else."""

    def __init__(self, dense: Sequence[int], widths: Sequence[int], grey: int) -> None:
        super().__init__()
        self.dense, self.grey = encoder_of(DenseBlock, dense, (1, 1, 1)), conv_block(1, grey, 2)
        stages = [
            token_stage(*stage, 1, lambda width, _: FocalAttention(width, width // 16))
            for stage in zip((5, *widths), widths, (8, 2), strict=False)
        ]
        self.focal = Stages(stages, widths)
        self.channels = [a + b for a, b in zip(dense, (grey, 0, *widths), strict=True)]

    def forward(self, images: Tensor) -> list[Tensor]:
        maps, grey = self.dense(images), self.grey(normalise(images).mean(1, keepdim=True))
        for level, other in zip((0, 2, 3), (grey, *self.focal(images)), strict=True):
            maps[level] = torch.cat([maps[level], other], dim=1)
        return maps
