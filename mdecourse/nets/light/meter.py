"""The network of Papa, Russo and Amerini (2023): a MobileViT with one layer in each block."""

import torch
from torch import Tensor, nn

from mdecourse.nets.attention import Attention
from mdecourse.nets.blocks import conv_block, crop_like
from mdecourse.nets.encoders import Stages
from mdecourse.nets.mobile import InvertedResidual
from mdecourse.nets.tokens import Block, mlp, pad_to_multiple
from mdecourse.nets.windows import join_windows, split_windows


def unit(inputs: int, outputs: int) -> nn.Module:
    """The paper calls it separable, but it is a full 3 x 3 convolution and then a 1 x 1."""
    full = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
    return nn.Sequential(full, conv_block(outputs, outputs, kernel=1))


class GridAttention(Attention):
    """Among the pixels that have the same place in their 2 x 2 patches: a quarter of the pairs."""

    def forward(self, maps: Tensor, context: Tensor | None = None) -> Tensor:
        padded = pad_to_multiple(maps, 2)
        patches = split_windows(padded, 2, 0).unflatten(0, (maps.shape[0], -1))  # (B, N, 4, C)
        grids = patches.transpose(1, 2).flatten(0, 1)  # (B * 4, N, C): one place of every patch
        patches = self.among(grids, grids).unflatten(0, (-1, 4)).transpose(1, 2)
        return crop_like(join_windows(patches, padded.shape[-2:], 2, 0), maps)


class MeterBlock(nn.Module):
    """Convolve, attend once, and fuse the result with the input."""

    def __init__(self, width: int, tokens: int, ratio: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(
            unit(width, width),
            conv_block(width, tokens, kernel=1),
            Block(tokens, GridAttention(tokens, heads=4, inner=32), mlp(tokens, ratio)),
            conv_block(tokens, width, kernel=1),
        )
        self.fuse = unit(2 * width, width)

    def forward(self, maps: Tensor) -> Tensor:
        return self.fuse(torch.cat([self.branch(maps), maps], dim=1))


def meter_encoder(paper: bool) -> Stages:
    """METER-S, with maps from 1/4 to 1/32; or its class-size copy, from 1/2 to 1/16."""
    if not paper:
        stages = [
            conv_block(5, 12, 2),
            InvertedResidual(12, 24, 2, ratio=2),
            nn.Sequential(InvertedResidual(24, 32, 2, ratio=2), MeterBlock(32, 48, 2)),
            nn.Sequential(InvertedResidual(32, 48, 2), MeterBlock(48, 72, 2)),
        ]
        return Stages(stages, [12, 24, 32, 48])
    sizes = [(16, 32, 1), (32, 64, 2), (64, 64, 1), (64, 64, 1)]
    last = MeterBlock(160, 240, 4), conv_block(160, 320, kernel=1)
    stages = [
        nn.Sequential(conv_block(3, 16, 2), *(InvertedResidual(*size) for size in sizes)),
        nn.Sequential(InvertedResidual(64, 96, 2), MeterBlock(96, 144, 2)),
        nn.Sequential(InvertedResidual(96, 128, 2), MeterBlock(128, 192, 4)),
        nn.Sequential(InvertedResidual(128, 160, 2), *last),
    ]
    return Stages(stages, [64, 96, 128, 320], coordinates=False)


class MeterClimb(nn.Module):
    """Enlarge by a transposed convolution, join the skip, and convolve."""

    def __init__(self, coarse: int, skip: int, width: int) -> None:
        super().__init__()
        self.enlarge = nn.ConvTranspose2d(coarse, width, 3, 2, 1, output_padding=1, bias=False)
        self.mix = unit(width + skip, width)

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        return self.mix(torch.cat([crop_like(self.enlarge(coarse), skip), skip], dim=1))
