"""Decoders turn an encoder's feature maps into finer ones, finest first."""

from collections.abc import Callable, Sequence

from torch import Tensor, nn

from mdecourse.nets.blocks import conv_block, merge_skip


class UNetDecoder(nn.Module):
    """Climb back up the encoder's resolutions, joining each of its maps on the way.

    `widths` has one entry for each climb, coarsest first. With as many entries as the encoder has
    maps, the last climb reaches the image's own size, where there is nothing to join.
    """

    def __init__(
        self,
        encoder_channels: Sequence[int],
        widths: Sequence[int],
        block: Callable[[int, int], nn.Module] = conv_block,
        merge: Callable[[Tensor, Tensor], Tensor] = merge_skip,
    ) -> None:
        super().__init__()
        self.channels, self.merge = list(reversed(widths)), merge
        below, *skips = [*reversed(encoder_channels), 0]
        self.narrow, self.mix = nn.ModuleList(), nn.ModuleList()
        for width, skip in zip(widths, skips, strict=False):
            self.narrow.append(block(below, width))
            self.mix.append(block(width + skip, width))
            below = width

    def forward(self, maps: list[Tensor], size: Sequence[int]) -> list[Tensor]:
        nothing = maps[0].new_empty(len(maps[0]), 0, *size)
        x, *skips = [*reversed(maps), nothing]
        decoded = []
        for narrow, mix, skip in zip(self.narrow, self.mix, skips, strict=False):
            x = mix(self.merge(narrow(x), skip))
            decoded.append(x)
        return decoded[::-1]
