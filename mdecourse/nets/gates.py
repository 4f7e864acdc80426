"""Gates: factors from 0 to 1 that a map computes for its own channels or places."""

import torch
from torch import Tensor, nn


class ChannelGate(nn.Module):
    """Squeeze and excitation: the means over the whole picture decide each channel's factor."""

    def __init__(self, width: int, reduction: int = 4) -> None:
        super().__init__()
        hidden = max(width // reduction, 8)
        self.decide = nn.Sequential(nn.Linear(width, hidden), nn.SiLU(), nn.Linear(hidden, width))

    def forward(self, maps: Tensor) -> Tensor:
        return maps * self.decide(maps.mean((2, 3))).sigmoid()[..., None, None]


class PlaceGate(nn.Module):
    """The mean and the largest of the channels around a pixel decide its factor."""

    def __init__(self) -> None:
        super().__init__()
        self.decide = nn.Conv2d(2, 1, 3, padding=1)

    def forward(self, maps: Tensor) -> Tensor:
        summary = torch.cat([maps.mean(1, keepdim=True), maps.max(1, keepdim=True).values], dim=1)
        return maps * self.decide(summary).sigmoid()
