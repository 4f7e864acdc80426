"""A reading of the decoder of Zhao, Song and Wang (2023)."""

from torch import Tensor, nn

from mdecourse.nets.blocks import conv_block, enlarge
from mdecourse.nets.tokens import Pointwise


class GatedAddition(nn.Module):
    """A climb in which both streams decide how much of the skip is *added* at each pixel."""

    def __init__(self, coarse: int, skip: int, width: int) -> None:
        super().__init__()
        self.narrow, self.skip = conv_block(coarse, width), Pointwise(skip, width)
        self.gate, self.mix = Pointwise(width, 1), conv_block(width, width)

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        coarse, skip = enlarge(self.narrow(coarse), skip), self.skip(skip)
        return self.mix(coarse + skip * self.gate((coarse + skip).relu()).sigmoid())
