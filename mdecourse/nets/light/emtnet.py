"""A reading of the mobile transformer block of Yan, Yu and Dong (2023)."""

import torch.nn.functional as F
from torch import Tensor, nn

from mdecourse.nets.attention import join_heads, split_heads
from mdecourse.nets.mobile import Ghost, depthwise, separable
from mdecourse.nets.tokens import Block, Pointwise, to_maps, to_tokens


class SharedAttention(nn.Module):
    """One projection serves as query, key and value. A depthwise filter of it is added."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.near = heads, depthwise(width)
        self.shared, self.out = Pointwise(width, width), Pointwise(width, width)

    def forward(self, maps: Tensor) -> Tensor:
        shared = self.shared(maps)
        tokens = split_heads(to_tokens(shared), self.heads)
        far = join_heads(F.scaled_dot_product_attention(tokens, tokens, tokens))
        return self.out(to_maps(far, maps.shape[-2:]) + self.near(shared))


def mobile_transformer(inputs: int, width: int, stride: int) -> nn.Module:
    """For `encoder_of`: a separable convolution where the size changes, and else attention."""
    if stride > 1:
        return separable(inputs, width, stride)
    think = nn.Sequential(Ghost(width, 4 * width), nn.ReLU(), Ghost(4 * width, width))
    return Block(width, SharedAttention(width, width // 16), think)
