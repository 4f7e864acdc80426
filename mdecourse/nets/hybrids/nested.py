"""MonoViT's decoder: a nested U-Net, with channel gates."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mdecourse.nets.blocks import decoder_block, merge_skip
from mdecourse.nets.gates import ChannelGate
from mdecourse.nets.tokens import Pointwise


class NestedDecoder(nn.Module):
    """A row of nodes for each skip. A node joins all the earlier ones of its row to one from below.

    Args:
        widths: For each encoder map, finest first: its width once gated. Nodes have half that.
        paper: Whether it has the paper's blocks, and one more climb, to the picture's size.
    """

    def __init__(self, encoder_channels: Sequence[int], widths: Sequence[int], paper: bool) -> None:
        super().__init__()
        block, last = decoder_block(paper), 16 * paper
        self.gates = nn.ModuleList([nn.Identity()])
        for wide, width in zip(encoder_channels[1:], widths[1:], strict=True):
            self.gates.append(nn.Sequential(ChannelGate(wide, 16), block(wide, width)))
        self.channels = [width // 2 for width in widths[1:]]
        self.narrow, self.nodes = nn.ModuleDict(), nn.ModuleDict()
        for row, width in enumerate(self.channels):
            for column in range(1, len(widths) - row):
                below = widths[row + 1] if column == 1 else self.channels[row + 1]
                self.narrow[f"{row}_{column}"] = block(below, width)
                joined = widths[row] + column * width
                self.nodes[f"{row}_{column}"] = (
                    nn.Sequential(ChannelGate(joined, 16), Pointwise(joined, width), nn.ReLU())
                    if row + column == len(widths) - 1
                    else block(joined, width)
                )
        self.last = nn.ModuleList()
        if last:
            self.last.extend([block(self.channels[0], last), block(last, last)])
            self.channels.insert(0, last)

    def forward(self, maps: list[Tensor], size: Sequence[int]) -> list[Tensor]:
        rows = [[gate(one)] for gate, one in zip(self.gates, maps, strict=True)]
        for column in range(1, len(rows)):
            for row in range(len(rows) - column):
                below = self.narrow[f"{row}_{column}"](rows[row + 1][column - 1])
                joined = merge_skip(below, torch.cat(rows[row], dim=1))
                rows[row].append(self.nodes[f"{row}_{column}"](joined))
        decoded = [row[-1] for row in rows[:-1]]
        if self.last:
            decoded.insert(0, self.last[1](F.interpolate(self.last[0](decoded[0]), tuple(size))))
        return decoded
