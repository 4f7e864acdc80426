"""The encoder of Li, Chen, Liu and Jiang (2023): a transformer beside one convolution."""

import torch
from torch import Tensor, nn

from mdecourse.nets.blocks import conv_block, prepare
from mdecourse.nets.encoders import Encoder
from mdecourse.nets.hybrids.deformable import DeformableAttention, cell_centres
from mdecourse.nets.tokens import position_code, to_maps, to_tokens


class HahiEncoder(Encoder):
    """Hierarchical aggregation and heterogeneous interaction.

    The transformer's levels read each other, and then the convolution's fine map reads them all.

    Args:
        stem: The channels and the kernel of the convolution.
        width, heads, points: Of both layers of deformable attention.
    """

    def __init__(
        self, transformer: Encoder, stem: tuple[int, int], width: int, heads: int, points: int
    ) -> None:
        super().__init__()
        self.transformer, self.stem = transformer, conv_block(3, stem[0], 2, stem[1])
        self.channels, levels = [stem[0], *transformer.channels], len(transformer.channels)
        self.sides = nn.ModuleList(conv_block(n, n, kernel=1) for n in self.channels)
        self.widen = nn.ModuleList(conv_block(n, width, kernel=1) for n in self.channels)
        self.restore = nn.ModuleList(conv_block(n + width, n) for n in self.channels)
        self.level_codes = nn.Parameter(torch.randn(levels, width))
        self.aggregate = DeformableAttention(width, heads, levels, points)
        self.interact = DeformableAttention(width, heads, levels, points)

    def forward(self, images: Tensor) -> list[Tensor]:
        maps = [self.stem(prepare(images, coordinates=False)), *self.transformer(images)]
        maps = [side(one) for side, one in zip(self.sides, maps, strict=True)]
        fine, *levels = [widen(one) for widen, one in zip(self.widen, maps, strict=True)]

        def read(layer: nn.Module, one: Tensor, code: Tensor | float) -> Tensor:
            queries = to_tokens(one + position_code(one, one.shape[1])) + code
            return one + to_maps(layer(queries, cell_centres(one), levels), one.shape[-2:])

        levels = [read(self.aggregate, one, self.level_codes[n]) for n, one in enumerate(levels)]
        joined = zip(self.restore, maps, [read(self.interact, fine, 0), *levels], strict=True)
        return [restore(torch.cat(pair, dim=1)) for restore, *pair in joined]
