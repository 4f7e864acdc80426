"""The two parts that Song and colleagues (2024) put into Lite-Mono."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from mdecourse.nets.blocks import decoder_block, shuffle_up
from mdecourse.nets.mobile import depthwise_filter
from mdecourse.nets.tokens import pool_to


class DynamicFilter(nn.Module):
    """Each image mixes three sets of kernels, by the means of its map's rows and columns.

    `size` is the picture's. The means of a picture of another size are pooled to fit.
    """

    def __init__(self, width: int, dilation: int, stage: int, size: Sequence[int]) -> None:
        super().__init__()
        self.dilation, self.depthwise_filter = dilation, depthwise_filter
        self.rows, self.columns = (side // 2 ** (stage + 2) for side in size)
        self.choose = nn.Linear(self.rows + self.columns, 3, bias=False)
        self.kernels = nn.Parameter(torch.randn(width, 9, 3) / 3)
        self.biases = nn.Parameter(torch.zeros(width, 3))

    def forward(self, maps: Tensor) -> Tensor:
        grey = maps.mean(1)
        means = [pool_to(grey, grid).flatten(1) for grid in [(self.rows, 1), (1, self.columns)]]
        shares = self.choose(torch.cat(means, dim=1)).sigmoid()  # (B, 3)
        kernels = torch.einsum("bs,cks->bck", shares, self.kernels).reshape(-1, 3, 3)
        # No two images have the same kernels, so the batch goes through as one image's channels.
        one = maps.flatten(0, 1)[None].contiguous(memory_format=torch.channels_last)
        filtered = self.depthwise_filter(one, kernels, self.dilation).reshape(maps.shape)
        biases = (shares @ self.biases.T)[..., None, None]
        return (filtered + biases).contiguous(memory_format=torch.channels_last)


class ShuffleDecoder(nn.Module):
    """Enlarge by trading four channels for 2 x 2 pixels. `widths` run from coarse to fine.

    There is one for each encoder map, and there may be one more, for a last climb with no skip.
    """

    def __init__(self, encoder_channels: Sequence[int], widths: Sequence[int], paper: bool) -> None:
        super().__init__()
        deepest, *skips = [*reversed(encoder_channels), 0]
        inputs = [deepest, *(wide // 4 + skip for wide, skip in zip(widths, skips, strict=False))]
        self.channels = list(reversed(widths))
        self.layers = nn.ModuleList(map(decoder_block(paper), inputs, widths))

    def forward(self, maps: list[Tensor], size: Sequence[int]) -> list[Tensor]:
        decoded = [self.layers[0](maps[-1])]
        for level, skip in enumerate(reversed(maps[:-1]), 1):
            decoded.append(self.layers[level](torch.cat([shuffle_up(decoded[-1], skip), skip], 1)))
        if len(self.layers) > len(maps):
            decoded.append(self.layers[-1](nn.functional.pixel_shuffle(decoded[-1], 2)))
        return decoded[::-1]
