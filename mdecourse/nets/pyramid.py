"""Pyramid pooling (Zhao and colleagues, 2017): a map, told about the whole picture."""

import torch
from torch import Tensor, nn

from mdecourse.nets.blocks import conv_block, enlarge
from mdecourse.nets.tokens import Pointwise, pool_to


class PyramidPooling(nn.Module):
    """Average to 1, 2, 3 and 6 cells a side, enlarge again, and mix all that with the map."""

    CELLS = (1, 2, 3, 6)

    def __init__(self, inputs: int, width: int, outputs: int) -> None:
        super().__init__()
        self.views = nn.ModuleList(Pointwise(inputs, width) for _ in self.CELLS)
        self.mix = conv_block(inputs + len(self.CELLS) * width, outputs)

    def forward(self, maps: Tensor) -> Tensor:
        views = [
            enlarge(view(pool_to(maps, (cells, cells))).relu(), maps)
            for view, cells in zip(self.views, self.CELLS, strict=True)
        ]
        return self.mix(torch.cat([maps, *views], dim=1))
