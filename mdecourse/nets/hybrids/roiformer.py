"""A reading of Xing, Shen, Ho and Tzes (2023): depth and labels consult each other, in boxes."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from mdecourse.geometry.precision import full_precision
from mdecourse.nets.blocks import conv_block
from mdecourse.nets.decoders import UNetClimb
from mdecourse.nets.depth import DepthNetwork, DepthOutputs, small_head
from mdecourse.nets.encoders import Encoder
from mdecourse.nets.hybrids.deformable import BoxAttention


class BoxFusion(nn.Module):
    """Two tasks' maps are mixed, and each task then reads the mixture inside its own boxes."""

    def __init__(self, width: int, heads: int, points: int) -> None:
        super().__init__()
        self.mix = conv_block(2 * width, width, kernel=1)
        self.readers = nn.ModuleList(BoxAttention(width, heads, points) for _ in range(2))
        self.joins = nn.ModuleList(conv_block(3 * width, width, kernel=1) for _ in range(2))

    def forward(self, tasks: list[Tensor]) -> list[Tensor]:
        mixed = self.mix(torch.cat(tasks, dim=1))
        return [
            join(torch.cat([own, mixed, read(own, mixed)], dim=1))
            for own, read, join in zip(tasks, self.readers, self.joins, strict=True)
        ]


class RoiFormer(DepthNetwork):
    """One encoder and two decoders, fused after each climb but the last. It also gives "labels"."""

    def __init__(self, encoder: Encoder, widths: Sequence[int], labels: int) -> None:
        super().__init__()
        self.encoder, (deepest, *skips) = encoder, reversed(encoder.channels)
        plan = list(zip([deepest, *widths], skips, widths, strict=False))
        self.depth = nn.ModuleList(UNetClimb(*sizes) for sizes in plan)
        self.labels = nn.ModuleList(UNetClimb(*sizes) for sizes in plan[:-1])
        self.fusions = nn.ModuleList(BoxFusion(width, width // 24, 4) for width in widths[:-1])
        self.head, self.label_head = small_head(widths[-1]), nn.Conv2d(widths[-2], labels, 1)

    def outputs(self, image: Tensor) -> DepthOutputs:
        deepest, *skips, finest = reversed(self.encoder(image))
        depth, labels = deepest, deepest
        for level, skip in enumerate(skips):
            tasks = [self.depth[level](depth, skip), self.labels[level](labels, skip)]
            depth, labels = self.fusions[level](tasks)
        depth, logits = self.depth[-1](depth, finest), full_precision(self.label_head)(labels)
        return DepthOutputs([self.head(depth)], [depth], {"labels": logits})

    def first_guess(self) -> Tensor:
        return self.head.first_guess()
