"""The two-scale network of Eigen, Puhrsch and Fergus (2014)."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from mdecourse.geometry import resize_image
from mdecourse.geometry.precision import full_precision
from mdecourse.nets.blocks import normalise
from mdecourse.nets.depth import DepthNetwork, DepthOutputs

TYPICAL = 10.0  # Metres. Both networks predict log(depth / TYPICAL), so that zero is a fair start.


class Coarse(nn.Module):
    """AlexNet's layers, ending in a fully connected one that sees the whole image at once."""

    def __init__(
        self, size: Sequence[int], widths: Sequence[int], hidden: int, dropout: float, padded: bool
    ) -> None:
        super().__init__()
        a, b, c = widths
        pool = nn.MaxPool2d(3, 2, padding=int(padded))
        self.convolutions = nn.Sequential(
            *[nn.Conv2d(3, a, 11, 4, padding=5 * padded), nn.ReLU(), pool, nn.LocalResponseNorm(5)],
            *[nn.Conv2d(a, b, 5, padding=2), nn.ReLU(), pool, nn.LocalResponseNorm(5)],
            *[nn.Conv2d(b, c, 3, padding=1), nn.ReLU(), nn.Conv2d(c, c, 3, padding=1), nn.ReLU()],
            *[nn.Conv2d(c, b, 3, padding=1), nn.ReLU(), pool, nn.Flatten()],
        )
        # Under PyTorch's default weights the picture fades layer by layer, and is then ignored.
        for layer in self.convolutions:
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight)
        blank = torch.zeros(1, 3, *size)
        self.grid = self.convolutions[0](blank).shape[-2:]  # A quarter of the input.
        self.hidden = nn.Sequential(
            nn.Linear(self.convolutions(blank).shape[1], hidden), nn.ReLU(), nn.Dropout(dropout)
        )
        self.last = nn.Linear(hidden, math.prod(self.grid))

    def forward(self, image: Tensor) -> Tensor:
        hidden = self.hidden(self.convolutions(image))
        return full_precision(self.last)(hidden).view(-1, 1, *self.grid)


class Fine(nn.Module):
    """Three convolutions that redraw the coarse guess along the image's edges."""

    def __init__(self, width: int, padding: int) -> None:
        super().__init__()
        self.edges = nn.Sequential(
            nn.Conv2d(3, width - 1, 9, stride=2, padding=padding),
            nn.ReLU(),
            nn.MaxPool2d(3, 2, padding=1),
        )
        self.mix = nn.Conv2d(width, width, 5, padding=2)
        self.last = nn.Conv2d(width, 1, 5, padding=2)
        # Start as a copy of the coarse guess, so that a run stopped in its first phase predicts
        # that guess. One channel carries it, lifted by 3 to pass the ReLU.
        with torch.no_grad():
            self.mix.weight[0], self.last.weight[:] = 0, self.last.weight / 100
            self.mix.weight[0, -1, 2, 2] = self.last.weight[0, 0, 2, 2] = 1
            self.mix.get_parameter("bias")[0], self.last.get_parameter("bias")[0] = 3, -3

    def forward(self, image: Tensor, coarse: Tensor) -> tuple[Tensor, Tensor]:
        features = full_precision(self.mix)(torch.cat([self.edges(image), coarse], dim=1)).relu()
        return full_precision(self.last)(features), features


class EigenNetwork(DepthNetwork):
    """A global guess, then a local refinement. Its two scales are those two, the fine one first.

    A fully connected layer fixes the input's size, so images are stretched to `size`. The
    defaults are the paper's, whose first convolutions and pools are not `padded`.
    """

    def __init__(
        self,
        size: Sequence[int] = (228, 304),
        widths: Sequence[int] = (96, 256, 384),
        hidden: int = 4096,
        fine_width: int = 64,
        dropout: float = 0.5,
        padded: bool = False,
    ) -> None:
        super().__init__()
        self.size = size
        self.coarse = Coarse(size, widths, hidden, dropout, padded)
        self.fine = Fine(fine_width, padding=4 * padded)

    def outputs(self, image: Tensor) -> DepthOutputs:
        image = normalise(resize_image(image, self.size))
        coarse = self.coarse(image)
        fine, features = self.fine(image, coarse)
        return DepthOutputs([TYPICAL * fine.exp(), TYPICAL * coarse.exp()], [features])

    def first_guess(self) -> float:
        return TYPICAL
