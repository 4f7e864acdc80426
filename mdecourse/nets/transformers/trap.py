"""The network of Ning and Gan (2023). Its "attention" has no queries, keys or softmax."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mdecourse.geometry.precision import full_precision
from mdecourse.nets.blocks import enlarge, shuffle_up, stretch_to_multiple
from mdecourse.nets.encoders import Encoder
from mdecourse.nets.mobile import depthwise
from mdecourse.nets.tokens import ChannelNorm, LayerScale, Patches, Pointwise, mlp, pad_to_multiple


@full_precision
def traps(maps: Tensor) -> Tensor:
    """Four copies (B, 4 C, H, W) of each channel, each kept only where a fixed wave is high.

    `F.pixel_shuffle` lays them out as 2 x 2 cells, which is *trap interpolation*.
    """
    x = maps.detach()
    waves = [x.sin().abs(), x.cos().abs(), (2 * x).sin().abs(), x.sin().square()]
    return (maps[:, :, None] * torch.stack(waves, dim=2).round()).flatten(1, 2)


class TrapBlock(nn.Module):
    """A 7 x 7 depthwise convolution, trap attention, and an MLP."""

    def __init__(self, width: int, outputs: int, trapped: bool = True) -> None:
        super().__init__()
        self.residual, self.wide = width == outputs, depthwise(width, 7)
        gather = nn.Conv2d(4 * width, width, 3, padding=1, groups=width)
        layers = ChannelNorm(4 * width), gather, LayerScale(width, 1e-5)
        self.gather = nn.Sequential(*layers) if trapped else None
        # With nothing to add to, a tiny factor would only shut the decoder off.
        scale = LayerScale(outputs, 1e-5 if self.residual else 1.0)
        self.think = nn.Sequential(ChannelNorm(width), mlp(width, 2, outputs), scale)

    def forward(self, maps: Tensor) -> Tensor:
        maps = maps + self.wide(maps)
        if self.gather is not None:
            cells = F.pixel_unshuffle(pad_to_multiple(maps, 2), 2)
            maps = maps + self.gather(shuffle_up(traps(cells), maps))
        return maps + self.think(maps) if self.residual else self.think(maps)


class BlockSelection(Encoder):
    """The elementwise maximum of each pair of a transformer's maps, resized by `factors`."""

    def __init__(self, inner: Encoder, widths: Sequence[int], factors: Sequence[float]) -> None:
        super().__init__()
        self.inner, self.channels, wide = inner, list(widths), inner.channels[0]

        def resize(factor: float) -> nn.Module:
            if factor > 1:
                return nn.ConvTranspose2d(wide, wide, int(factor), int(factor), groups=wide)
            return nn.Identity() if factor == 1 else Patches(wide, wide, round(1 / factor))

        self.readers = nn.ModuleList(
            nn.Sequential(resize(factor), ChannelNorm(wide), Pointwise(wide, width))
            for width, factor in zip(widths, factors, strict=True)
        )

    def forward(self, images: Tensor) -> list[Tensor]:
        maps = self.inner(stretch_to_multiple(images, 8))
        pairs = zip(self.readers, maps[::2], maps[1::2], strict=True)
        return [read(torch.maximum(one, other)) for read, one, other in pairs]


class TrapDecoder(nn.Module):
    """Each block's output is trap-interpolated and added to the next skip. Then all are summed."""

    def __init__(self, encoder_channels: Sequence[int], width: int) -> None:
        super().__init__()
        self.channels, inputs = [width], list(reversed(encoder_channels))
        outputs = [*inputs[1:], width]
        self.blocks = nn.ModuleList(map(TrapBlock, inputs, outputs, map(bool, range(len(inputs)))))
        self.sides = nn.ModuleList(Pointwise(wide, width) for wide in outputs)
        self.last = TrapBlock(width, width)

    def forward(self, maps: list[Tensor], size: Sequence[int]) -> list[Tensor]:
        decoded = [self.blocks[0](maps[-1])]
        for level, skip in enumerate(reversed(maps[:-1]), 1):
            decoded.append(self.blocks[level](skip + shuffle_up(traps(decoded[-1]), skip)))
        sides = [enlarge(side(one), maps[0]) for side, one in zip(self.sides, decoded, strict=True)]
        return [self.last(sum(sides))]
