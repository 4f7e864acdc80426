"""A reading of Astudillo and colleagues (2023): convolutions first, and attention after them."""

from torch import Tensor, nn

from mdecourse.nets.attention import Attention
from mdecourse.nets.gates import ChannelGate
from mdecourse.nets.tokens import ChannelNorm


class SelfAwareAttention(nn.Module):
    """Two branches, added: the picture's mean reweights the channels, and every pixel attends."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.context = ChannelGate(width)
        self.relations = nn.Sequential(ChannelNorm(width), Attention(width, heads))

    def forward(self, maps: Tensor) -> Tensor:
        return self.context(maps) + self.relations(maps)
