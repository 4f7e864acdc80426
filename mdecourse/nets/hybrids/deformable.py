"""Attention with no query-key product: a query says where to read, and how much to trust each."""

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mdecourse.geometry.precision import full_precision
from mdecourse.nets.attention import split_heads
from mdecourse.nets.tokens import to_maps, to_tokens


@full_precision
def read_points(values: Tensor, points: Tensor, weights: Tensor) -> Tensor:
    """For each query, read a map bilinearly at a few points, and add up what is there.

    Args:
        values: (B, C, H, W).
        points: (B, N, P, 2), P for each of N queries, as (x, y). The map's top left *corner* is
            (0, 0) and its bottom right corner is (1, 1). Beyond them there are zeros.
        weights: (B, N, P).

    Returns:
        (B, C, N): the weighted sums.
    """
    samples = F.grid_sample(values, 2 * points - 1, align_corners=False)  # (B, C, N, P)
    return (samples * weights[:, None]).sum(dim=3)


def box_points(centres: Tensor, box_logits: Tensor, point_logits: Tensor) -> Tensor:
    """Place each query's points inside a box around it. Units are those of `read_points`.

    A box's width and height are sigmoid(box_logits), clamped to between 0.3 and 0.7. A point lies
    the share sigmoid(point_logits) of the way across and down its box, and is then clamped to the
    map.

    Args:
        centres: (B, N, 2), the middle of each box.
        box_logits: (B, N, 2).
        point_logits: (B, N, P, 2).

    Returns:
        (B, N, P, 2).
    """
    sizes = box_logits.sigmoid().clamp(0.3, 0.7)
    offsets = (point_logits.sigmoid() - 0.5) * sizes[:, :, None]
    return (centres[:, :, None] + offsets).clamp(0, 1)


def cell_centres(maps: Tensor) -> Tensor:
    """Where each pixel of maps (B, C, H, W) is, for `read_points`: (1, H * W, 2)."""
    y, x = ((torch.arange(n, device=maps.device) + 0.5) / n for n in maps.shape[-2:])
    return torch.stack(torch.meshgrid(x, y, indexing="xy"), dim=-1).reshape(1, -1, 2)


class Sampler(nn.Module):
    """What both kinds share: heads, each of which weighs `count` points by a softmax."""

    def __init__(self, width: int, heads: int, count: int) -> None:
        super().__init__()
        self.heads, self.read_points = heads, read_points
        self.value, self.out = nn.Conv2d(width, width, 1), nn.Linear(width, width)
        self.weights = nn.Linear(width, heads * count)
        self.offsets = nn.Linear(width, heads * count * 2)

    def by_head(self, tokens: Tensor) -> Tensor:
        """(B, N, heads * C) to (B * heads, N, C)."""
        return split_heads(tokens, self.heads).flatten(0, 1)

    def gather(self, queries: Tensor, levels: Sequence[Tensor], points: Tensor) -> Tensor:
        """Read points (B * heads, N, count, 2), an equal run of them from each level."""
        weights = self.by_head(self.weights(queries)).softmax(-1)
        values = [self.value(one).unflatten(1, (self.heads, -1)).flatten(0, 1) for one in levels]
        runs = (one.chunk(len(levels), dim=2) for one in (points, weights))
        found = sum(map(self.read_points, values, *runs), torch.zeros(()))
        return self.out(found.unflatten(0, (-1, self.heads)).flatten(1, 2).mT)


class DeformableAttention(Sampler):
    """Each head reads a few points of every level, at learned offsets from a reference point."""

    def __init__(self, width: int, heads: int, levels: int, points: int) -> None:
        super().__init__(width, heads, levels * points)
        # At first each head looks its own way, at 1, 2, ... cells from the reference.
        angles = torch.arange(heads) * (2 * math.pi / heads)
        ways = torch.stack([angles.cos(), angles.sin()], dim=1)[:, None, None]
        steps = torch.arange(1, points + 1.0)[:, None].expand(levels, -1, -1)
        self.offsets.bias.data = (ways * steps).flatten()
        nn.init.zeros_(self.offsets.weight)

    def forward(self, queries: Tensor, references: Tensor, levels: Sequence[Tensor]) -> Tensor:
        """Queries (B, N, C) at references (1, N, 2) read maps (B, C, h, w), and give (B, N, C)."""
        offsets = self.by_head(self.offsets(queries)).unflatten(2, (len(levels), -1, 2))
        cells = torch.stack([2 * cell_centres(one)[0, :1] for one in levels])  # (levels, 1, 2)
        points = references[:, :, None, None] + offsets * cells
        return self.gather(queries, levels, points.flatten(2, 3))


class BoxAttention(Sampler):
    """ROIFormer's: each head reads only inside a box that it proposes around the pixel."""

    def __init__(self, width: int, heads: int, points: int) -> None:
        super().__init__(width, heads, points)
        self.boxes, self.box_points = nn.Linear(width, heads * 2), box_points
        nn.init.normal_(self.offsets.bias)  # Or all the points would start in the middle.

    def forward(self, maps: Tensor, context: Tensor) -> Tensor:
        queries = to_tokens(maps)
        boxes, inside = (self.by_head(layer(queries)) for layer in (self.boxes, self.offsets))
        centres = cell_centres(maps).expand_as(boxes)
        points = full_precision(self.box_points)(centres, boxes, inside.unflatten(2, (-1, 2)))
        return to_maps(self.gather(queries, [context], points), maps.shape[-2:])
