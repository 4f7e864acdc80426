"""A reading of the decoder of Liu and Zhou (2024)."""

from torch import Tensor, nn

from mdecourse.nets.blocks import conv_block, enlarge
from mdecourse.nets.mobile import separable


class ResidualMerge(nn.Module):
    """A climb that adds the narrowed skip to the enlarged map, and then a correction to that."""

    def __init__(self, coarse: int, skip: int, width: int) -> None:
        super().__init__()
        self.narrow = nn.Identity() if coarse == width else conv_block(coarse, width, kernel=1)
        self.skip, self.correct = conv_block(skip, width, kernel=1), separable(width, width)

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        merged = enlarge(self.narrow(coarse), skip) + self.skip(skip)
        return merged + self.correct(merged)
