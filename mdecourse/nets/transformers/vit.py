"""A plain vision transformer (Dosovitskiy and colleagues, 2021), read out as DPT does."""

from collections.abc import Sequence

from torch import Tensor, nn

from mdecourse.nets.attention import Attention
from mdecourse.nets.blocks import prepare, stretch_to_multiple
from mdecourse.nets.encoders import Encoder
from mdecourse.nets.tokens import Block, ChannelNorm, Patches, Pointwise, mlp, position_code


class VisionTransformer(Encoder):
    """Patches of 8 x 8, and blocks of full attention. Every block's output is a map at 1/8."""

    def __init__(self, width: int, depth: int, heads: int) -> None:
        super().__init__()
        self.channels, self.patches = [width] * depth, Patches(3, width, 8)
        self.blocks = nn.ModuleList(
            Block(width, Attention(width, heads), mlp(width, 2)) for _ in range(depth)
        )

    def forward(self, images: Tensor) -> list[Tensor]:
        tokens = self.patches(prepare(images, coordinates=False))
        maps = [tokens + position_code(tokens, self.channels[0])]
        for block in self.blocks:
            maps.append(block(maps[-1]))
        return maps[1:]


class Reassembled(Encoder):
    """Make a pyramid from an encoder's maps of one size: map i is enlarged `factors[i]` times."""

    def __init__(self, inner: Encoder, widths: Sequence[int], factors: Sequence[int]) -> None:
        super().__init__()
        self.inner, self.channels = inner, list(widths)
        self.readers = nn.ModuleList(
            nn.Sequential(ChannelNorm(wide), Pointwise(wide, width * n**2), nn.PixelShuffle(n))
            for wide, width, n in zip(inner.channels, widths, factors, strict=True)
        )

    def forward(self, images: Tensor) -> list[Tensor]:
        maps = self.inner(stretch_to_multiple(images, 8))
        return [read(one) for read, one in zip(self.readers, maps, strict=True)]
