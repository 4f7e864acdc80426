"""Decoders turn an encoder's feature maps into finer ones, finest first."""

from collections.abc import Callable, Sequence

from torch import Tensor, nn

from mdecourse.nets.blocks import conv_block, merge_skip


class UNetDecoder(nn.Module):
    """Climb back up the encoder's resolutions, joining each of its maps on the way.

    `widths` has one entry for each climb, coarsest first. With as many entries as the encoder has
    maps, the last climb goes above the finest of them, where there is nothing to join.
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
        above = [min(a, 2 * b) for a, b in zip(size, maps[0].shape[2:], strict=True)]
        nothing = maps[0].new_empty(maps[0].shape[0], 0, *above)
        x, *skips = [*reversed(maps), nothing]
        decoded = []
        for narrow, mix, skip in zip(self.narrow, self.mix, skips, strict=False):
            x = mix(self.merge(narrow(x), skip))
            decoded.append(x)
        return decoded[::-1]


Climb = Callable[[int, int, int], nn.Module]  # From the widths of its two inputs and its output.


class Climber(nn.Module):
    """A decoder that is given its step: `climb(coarse, skip)` has the size of `skip`.

    `widths` has one entry for each climb, coarsest first. With `first`, a 1 x 1 convolution brings
    the encoder's coarsest map to so many channels.
    """

    def __init__(
        self, encoder_channels: Sequence[int], widths: Sequence[int], climb: Climb, first: int = 0
    ) -> None:
        super().__init__()
        deepest, *skips = reversed(encoder_channels)
        self.channels = list(reversed(widths))
        self.first = nn.Conv2d(deepest, first, 1) if first else nn.Identity()
        self.climbs = nn.ModuleList(map(climb, [first or deepest, *widths], skips, widths))

    def forward(self, maps: list[Tensor], size: Sequence[int]) -> list[Tensor]:
        decoded = [self.first(maps[-1])]
        for climb, skip in zip(self.climbs, reversed(maps[:-1]), strict=False):
            decoded.append(climb(decoded[-1], skip))
        return decoded[:0:-1]


class UNetClimb(nn.Module):
    """One step of the U-Net, for a `Climber`, followed by any further layers."""

    def __init__(self, coarse: int, skip: int, width: int, *further: nn.Module) -> None:
        super().__init__()
        self.narrow = conv_block(coarse, width, kernel=1)
        self.mix = nn.Sequential(conv_block(width + skip, width), *further)

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        return self.mix(merge_skip(self.narrow(coarse), skip))
