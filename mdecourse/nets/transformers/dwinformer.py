"""A reading of Rahman and Fattah (2023): local and global windows take turns, and none shifts."""

from torch import Tensor, nn

from mdecourse.nets.attention import Attention
from mdecourse.nets.blocks import enlarge
from mdecourse.nets.swin import WINDOW, swin_attention
from mdecourse.nets.tokens import Block, ChannelNorm, Pointwise, mlp


def dual_attention(width: int, number: int) -> nn.Module:
    """Even blocks attend in their own window, and odd ones to the whole map shrunk to one."""
    if number % 2 == 0:
        return swin_attention(width, 0)
    return Attention(width, max(width // 16, 1), grid=(WINDOW, WINDOW))


class DualCrossAttention(nn.Module):
    """A climb in which the decoder asks the skip: first its own window, then the global one."""

    def __init__(self, coarse: int, skip: int, width: int) -> None:
        super().__init__()
        self.narrow, self.skip = Pointwise(coarse, width), Pointwise(skip, width)
        self.blocks = nn.ModuleList(
            Block(width, dual_attention(width, number), mlp(width, 2)) for number in range(2)
        )
        self.norm = ChannelNorm(width)

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        skip = self.skip(skip)
        maps = enlarge(self.narrow(coarse), skip) + skip  # So that each query knows its own pixel.
        for block in self.blocks:
            maps = block(maps, skip)
        return self.norm(maps)
