"""The network of Agarwal and Arora (2023): queries that climb the skips, and adaptive bins."""

from collections.abc import Sequence

import torch.nn.functional as F
from torch import Tensor, nn

from mdecourse.geometry.precision import full_precision
from mdecourse.nets.blocks import shuffle_up
from mdecourse.nets.depth import DepthNetwork, DepthOutputs
from mdecourse.nets.encoders import Encoder
from mdecourse.nets.pyramid import PyramidPooling
from mdecourse.nets.tokens import Block, ChannelNorm, mlp
from mdecourse.nets.windows import WindowAttention


def bin_centres(logits: Tensor, near: float, far: float) -> Tensor:
    """Cut the depths from `near` to `far` into bins whose widths each image chooses for itself.

    Args:
        logits: (B, N). Their softmax is each bin's share of the range, nearest bin first.
        near, far: In metres.

    Returns:
        (B, N) rising depths: the middle of each bin.
    """
    widths = (far - near) * logits.softmax(dim=1)
    return near + widths.cumsum(dim=1) - widths / 2


class SkipAttention(nn.Module):
    """The decoder's queries fetch from the encoder's features, within windows."""

    def __init__(self, asks: int, skip: int, width: int, window: int, ratio: int) -> None:
        super().__init__()
        self.queries, self.skip = (nn.Conv2d(n, width, 3, padding=1) for n in (asks, skip))
        self.block = Block(
            width, WindowAttention(width, max(width // 32, 1), window), mlp(width, ratio)
        )
        self.skip_norm, self.norm = ChannelNorm(width), ChannelNorm(width)

    def forward(self, queries: Tensor, skip: Tensor) -> Tensor:
        queries, skip = self.queries(queries), self.skip(skip)
        return self.norm(self.block(queries, self.skip_norm(skip))) + queries + skip


class PixelFormer(DepthNetwork):
    """Depth is the mean of the image's own bin centres (the extra output "centres").

    Args:
        widths: Of the first queries, and then of each `SkipAttention`, coarsest first.
        window, ratio: Of their windows and MLPs.
        bins, far: How many bins share the depths up to `far` metres.
        upscale: Each of the finest tokens answers for so many pixels a side.
    """

    NEAR = 1e-3

    def __init__(
        self,
        encoder: Encoder,
        widths: Sequence[int],
        window: int,
        ratio: int,
        bins: int,
        far: float,
        upscale: int,
    ) -> None:
        super().__init__()
        first, *others = widths
        self.encoder, self.far, self.upscale = encoder, far, upscale
        self.queries = PyramidPooling(encoder.channels[-1], first, first)
        self.bins, self.bin_centres = mlp(first, 4, bins), bin_centres
        asks = [first, *(width // 4 for width in others)]
        self.climbs = nn.ModuleList(
            SkipAttention(*sizes, window, ratio)
            for sizes in zip(asks, reversed(encoder.channels), others, strict=False)
        )
        self.votes = nn.Conv2d(others[-1], bins * upscale**2, 3, padding=1)

    def outputs(self, image: Tensor) -> DepthOutputs:
        maps = self.encoder(image)[::-1]
        queries = self.queries(maps[0])
        features = [self.climbs[0](queries, maps[0])]
        for level in range(1, len(maps)):
            features.insert(
                0, self.climbs[level](shuffle_up(features[0], maps[level]), maps[level])
            )
        depth, centres = self._read(features[0], queries.mean((2, 3), keepdim=True))
        return DepthOutputs([depth], features, {"centres": centres})

    @full_precision
    def _read(self, features: Tensor, scene: Tensor) -> tuple[Tensor, Tensor]:
        centres = self.bin_centres(self.bins(scene).flatten(1), self.NEAR, self.far)
        votes = self.votes(features).permute(0, 2, 3, 1).unflatten(3, (self.upscale**2, -1))
        depth = (votes.softmax(-1) * centres[:, None, None, None]).sum(-1)
        return F.pixel_shuffle(depth.permute(0, 3, 1, 2), self.upscale), centres

    def first_guess(self) -> float:
        return self.far / 2
