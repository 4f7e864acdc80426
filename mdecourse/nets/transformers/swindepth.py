"""The network of Shim and Kim (2023)."""

from collections.abc import Sequence
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mdecourse.nets.blocks import conv_block, enlarge
from mdecourse.nets.encoders import Stages
from mdecourse.nets.pyramid import PyramidPooling
from mdecourse.nets.swin import token_stage


def swindepth_encoder() -> Stages:
    """A Swin with patches of 2 and windows of 4, for which there are no stock weights."""
    widths, stage = (64, 128, 256, 512), partial(token_stage, patch=2, ratio=4)
    plan = zip((3, *widths), widths, (2, 2, 18, 2), strict=False)
    stages = [stage(before, width, depth=depth) for before, width, depth in plan]
    return Stages(stages, widths, coordinates=False)


class CascadedDecoder(nn.Module):
    """A feature pyramid, in which each output joins its own level and *every* coarser one.

    The finest `scales` levels have an output, at `zoom` times their size.
    """

    def __init__(self, encoder_channels: Sequence[int], width: int, scales: int, zoom: int) -> None:
        super().__init__()
        *finer, deepest = encoder_channels
        self.channels, self.zoom = [width] * scales, zoom
        self.scene = PyramidPooling(deepest, width, width)
        self.sides = nn.ModuleList(conv_block(wide, width, kernel=1) for wide in finer)
        self.smooth = nn.ModuleList(conv_block(width, width) for _ in finer)
        self.joins = nn.ModuleList(
            conv_block((len(encoder_channels) - level) * width, width) for level in range(scales)
        )

    def forward(self, maps: list[Tensor], size: Sequence[int]) -> list[Tensor]:
        levels = [summed := self.scene(maps[-1])]
        for level in reversed(range(len(self.sides))):
            summed = self.sides[level](maps[level]) + enlarge(summed, maps[level])
            levels.insert(0, self.smooth[level](summed))
        outputs = []
        for level, join in enumerate(self.joins):
            sides = [self.zoom * side for side in levels[level].shape[-2:]]
            enlarged = [F.interpolate(one, sides, mode="bilinear") for one in levels[level:]]
            outputs.append(join(torch.cat(enlarged, dim=1)))
        return outputs
