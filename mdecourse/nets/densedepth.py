"""The network of Alhashim and Wonka (2018): a pretrained encoder and a plain decoder."""

from collections.abc import Sequence

from torch import Tensor, nn

from mdecourse.nets.blocks import merge_smoothly
from mdecourse.nets.encoders import TimmEncoder


class DenseNetEncoder(TimmEncoder):
    """DenseNet-169, tapped where DenseDepth taps it: after each halving, not before the next."""

    TAPS = ("norm0", "pool0", "transition1", "transition2", "norm5")

    def __init__(self, pretrained: bool) -> None:
        super().__init__("densenet169.tv_in1k", pretrained)
        self.channels = [64, 64, 128, 256, 1664]

    def forward(self, images: Tensor) -> list[Tensor]:
        x, maps = (images - self.mean) / self.deviation, []
        for name, layer in self.trunk.items():
            x = layer(x)
            if name.endswith(self.TAPS):
                maps.append(x)
        return maps


class DenseDepthDecoder(nn.Module):
    """Enlarge bilinearly, join a skip, and convolve twice. Each climb halves the `width`.

    The last one gives `last` channels instead, if that is set.
    """

    def __init__(self, encoder_channels: Sequence[int], width: int, last: int = 0) -> None:
        super().__init__()
        deepest, *skips = reversed(encoder_channels)
        self.first, self.climbs = nn.Conv2d(deepest, width, 1), nn.ModuleList()
        self.channels: list[int] = []
        for number, skip in enumerate(skips, 1):
            wide, width = width + skip, last if last and number == len(skips) else width // 2
            layers = [nn.Conv2d(wide, width, 3, padding=1), nn.LeakyReLU(0.2)]
            layers += [nn.Conv2d(width, width, 3, padding=1), nn.LeakyReLU(0.2)]
            self.climbs.append(nn.Sequential(*layers))
            self.channels.insert(0, width)

    def forward(self, maps: list[Tensor], size: Sequence[int]) -> list[Tensor]:
        decoded = [self.first(maps[-1])]
        for climb, skip in zip(self.climbs, reversed(maps[:-1]), strict=True):
            decoded.append(climb(merge_smoothly(decoded[-1], skip)))
        return decoded[:0:-1]
