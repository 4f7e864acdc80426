"""The encoder of Zhang, Nex, Vosselman and Kerle (2023), which SAD-Depth shares."""

from collections.abc import Callable, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mdecourse.nets.attention import channel_attention
from mdecourse.nets.blocks import conv_block, decoder_block, merge_smoothly, prepare
from mdecourse.nets.decoders import UNetDecoder
from mdecourse.nets.encoders import Encoder
from mdecourse.nets.mobile import depthwise_filter
from mdecourse.nets.tokens import ChannelNorm, LayerScale, Pointwise, mlp, position_code

Filter = Callable[[int, int, int], nn.Module]  # From a width, a dilation and the stage's number.


class DilatedFilter(nn.Module):
    """A 3 x 3 kernel for each channel, whose taps lie `dilation` pixels apart."""

    def __init__(self, width: int, dilation: int, stage: int = 0) -> None:
        super().__init__()
        self.dilation, self.depthwise_filter = dilation, depthwise_filter
        self.kernels = nn.Parameter(torch.randn(width, 3, 3) / 3)

    def forward(self, maps: Tensor) -> Tensor:
        return self.depthwise_filter(maps, self.kernels, self.dilation)


class DilatedBlock(nn.Module):
    """One of the "consecutive dilated convolutions": filter, normalise, think, and add."""

    def __init__(self, width: int, filters: nn.Module, ratio: int) -> None:
        super().__init__()
        layers = filters, nn.BatchNorm2d(width), mlp(width, ratio), LayerScale(width, 1e-6)
        self.branch = nn.Sequential(*layers)

    def forward(self, maps: Tensor) -> Tensor:
        return maps + self.branch(maps)


class CovarianceBlock(nn.Module):
    """Local-global features interaction: channel attention feeds an MLP, whose result is added."""

    def __init__(self, width: int, heads: int, ratio: int, positioned: bool) -> None:
        super().__init__()
        self.position = Pointwise(64, width) if positioned else None
        self.parts = nn.Sequential(ChannelNorm(width), Pointwise(width, 3 * width))
        self.sharpness = nn.Parameter(torch.ones(heads))
        self.channel_attention = channel_attention
        # Two tiny factors in a row would leave the attention no gradient to start from.
        self.out = nn.Sequential(Pointwise(width, width), LayerScale(width, 0.1))
        self.think = nn.Sequential(ChannelNorm(width), mlp(width, ratio), LayerScale(width, 1e-6))

    def forward(self, maps: Tensor) -> Tensor:
        x = maps if self.position is None else maps + self.position(position_code(maps, 64))
        query, key, value = (
            self.parts(x).flatten(2).unflatten(1, (3, len(self.sharpness), -1)).unbind(1)
        )
        mixed = self.channel_attention(query, key, value, self.sharpness[:, None, None])
        return maps + self.think(x + self.out(mixed.reshape(maps.shape)))


class LiteEncoder(Encoder):
    """Three stages at 1/4, 1/8 and 1/16. Each starts by looking at the picture again.

    Args:
        paper: Whether it has the paper's size.
        heads: Of the `CovarianceBlock` that ends each stage; 0 for no such block.
    """

    def __init__(self, paper: bool, heads: int, filters: Filter = DilatedFilter) -> None:
        super().__init__()
        self.channels, self.coordinates = ([48, 80, 128] if paper else [24, 48, 80]), not paper
        dilations: list[Sequence[int]] = [(1,), (1, 2), (1, 2, 3)]
        if paper:
            dilations = [(1, 2, 3), (1, 2, 3), (1, 2, 3, 1, 2, 3, 2, 4, 6)]
        colours, wide, ratio = (3, 48, 6) if paper else (5, 16, 2)
        more = [conv_block(wide, wide) for _ in range(2 * paper)]
        self.stem = nn.Sequential(conv_block(colours, wide, 2), *more)
        self.halve, self.stages = nn.ModuleList(), nn.ModuleList()
        for stage, (width, gaps) in enumerate(zip(self.channels, dilations, strict=True)):
            self.halve.append(nn.Conv2d(wide + colours, width, 3, 2, 1, bias=False))
            blocks: list[nn.Module] = [
                DilatedBlock(width, filters(width, gap, stage), ratio) for gap in gaps
            ]
            blocks += [CovarianceBlock(width, heads, ratio, stage == 0)] if heads else []
            self.stages.append(nn.Sequential(*blocks))
            wide = 2 * width

    def forward(self, images: Tensor) -> list[Tensor]:
        picture = prepare(images, self.coordinates)
        carried, maps = [self.stem(picture)], []
        for halve, stage in zip(self.halve, self.stages, strict=True):
            picture = F.avg_pool2d(picture, 3, 2, 1)
            start = halve(torch.cat([*carried, picture], dim=1))
            maps.append(stage(start))
            carried = [start, maps[-1]]
        return maps


def lite_decoder(encoder_channels: Sequence[int], paper: bool) -> UNetDecoder:
    """Each climb has half its level's channels. The paper's third reaches 1/2, with no skip."""
    widths = [wide // 2 for wide in reversed(encoder_channels)][: 2 + paper]
    return UNetDecoder(encoder_channels, widths, decoder_block(paper), merge_smoothly)
