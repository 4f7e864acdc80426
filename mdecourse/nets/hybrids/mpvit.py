"""MonoViT's encoder, the multi-path vision transformer of Lee and colleagues (2022)."""

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from mdecourse.nets.attention import join_heads, linear_attention, split_heads
from mdecourse.nets.blocks import conv_block
from mdecourse.nets.encoders import Stages
from mdecourse.nets.mobile import InvertedResidual, depthwise, separable
from mdecourse.nets.tokens import Block, Pointwise, mlp, to_maps, to_tokens


class FactorisedAttention(nn.Module):
    """Linear attention for the whole picture, plus query * convolution(value) for the near."""

    def __init__(self, width: int, kernels: Sequence[int]) -> None:
        """There is a head for each of the rising `kernels`."""
        super().__init__()
        self.heads, self.linear_attention = len(kernels), linear_attention
        self.query, self.value, self.out = (Pointwise(width, width) for _ in range(3))
        self.key = Pointwise(width, width, bias=False)
        shares = {size: n * width // len(kernels) for size, n in Counter(kernels).items()}
        self.shares = list(shares.values())
        self.near = nn.ModuleList(depthwise(share, size) for size, share in shares.items())

    def forward(self, maps: Tensor) -> Tensor:
        query, _, value = parts = self.query(maps), self.key(maps), self.value(maps)
        far = self.linear_attention(*(split_heads(to_tokens(one), self.heads) for one in parts))
        pieces = zip(self.near, value.split(self.shares, dim=1), strict=True)
        near = torch.cat([convolve(piece) for convolve, piece in pieces], dim=1)
        return self.out(to_maps(join_heads(far), maps.shape[-2:]) + query * near)


class Path(nn.Module):
    """Transformer blocks, each after one shared convolution that tells tokens where they are."""

    def __init__(self, width: int, depth: int, kernels: Sequence[int], ratio: int) -> None:
        super().__init__()
        self.position = depthwise(width)
        self.blocks = nn.ModuleList(
            Block(width, FactorisedAttention(width, kernels), mlp(width, ratio))
            for _ in range(depth)
        )

    def forward(self, maps: Tensor) -> Tensor:
        for block in self.blocks:
            maps = block(maps + self.position(maps))
        return maps


class MultiPathStage(nn.Module):
    """A chain of convolutions makes ever larger patches, and each link feeds a `Path` of its own.

    The first link halves the size, and also feeds a path that has only convolutions.
    """

    def __init__(self, width: int, outputs: int, paths: Sequence[Path]) -> None:
        super().__init__()
        self.links = nn.ModuleList(separable(width, width, 1 + (n == 0)) for n in range(len(paths)))
        self.paths, self.local = nn.ModuleList(paths), InvertedResidual(width, width, ratio=1)
        self.join = conv_block((len(paths) + 1) * width, outputs, kernel=1)

    def forward(self, maps: Tensor) -> Tensor:
        patches = [maps := link(maps) for link in self.links]
        found = [path(one) for path, one in zip(self.paths, patches, strict=True)]
        return self.join(torch.cat([self.local(patches[0]), *found], dim=1))


def mpvit(paper: bool) -> Stages:
    """MPViT-Small, or its class-size copy."""
    if paper:
        stem: nn.Module = nn.Sequential(conv_block(3, 32, 2), conv_block(32, 64))
        widths, counts, depths = [64, 128, 216, 288, 288], [2, 3, 3, 3], [1, 3, 6, 3]
    else:
        stem, widths, counts, depths = conv_block(5, 16, 2), [16, 32, 64, 80], [1, 2, 2], [1, 1, 1]
    kernels, ratio = ((3, 3, 5, 5, 5, 7, 7, 7), 4) if paper else ((3, 5), 2)
    stages = [
        MultiPathStage(width, outputs, [Path(width, depth, kernels, ratio) for _ in range(count)])
        for width, outputs, count, depth in zip(widths, widths[1:], counts, depths, strict=False)
    ]
    return Stages([stem, *stages], widths, coordinates=not paper)
