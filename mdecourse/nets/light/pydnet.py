"""The pyramid of Poggi, Aleotti, Tosi and Mattoccia (2018), which can stop early."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from mdecourse.errors import require_between
from mdecourse.nets.blocks import crop_like
from mdecourse.nets.depth import DepthNetwork, DepthOutputs
from mdecourse.nets.encoders import Stages
from mdecourse.nets.heads import DepthHead


def _convolutions(widths: Sequence[int], stride: int = 1) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        convolution = nn.Conv2d(inputs, outputs, 3, 1 if layers else stride, padding=1)
        nn.init.kaiming_normal_(convolution.weight, 0.2)  # Nothing normalises here.
        layers += [convolution, nn.LeakyReLU(0.2, inplace=True)]
    return layers


class PydNet(DepthNetwork):
    """Each level estimates depth from its own features and the coarser level's estimate.

    Set `exit_level` to 1 or 2 to leave out so many of the finest, and dearest, estimators. The
    extra output "right" is the right view's depth.

    Args:
        widths, estimator: Of the levels, finest first; and of each estimator's layers.
        head, exits: Makes a head from a width, for each of so many levels.
    """

    def __init__(
        self,
        widths: Sequence[int],
        estimator: Sequence[int],
        head: Callable[[int], DepthHead],
        exits: int,
        coordinates: bool,
    ) -> None:
        super().__init__()
        pairs, passed = pairwise([3 + 2 * coordinates, *widths]), estimator[-1]
        stages = [nn.Sequential(*_convolutions([a, b, b], stride=2)) for a, b in pairs]
        self.encoder, self.exit_level = Stages(stages, widths, coordinates), 0
        inputs = [*(width + passed for width in widths[:-1]), widths[-1]]
        self.estimators = nn.ModuleList(
            nn.Sequential(*_convolutions([wide, *estimator])[:-1]) for wide in inputs
        )
        self.enlarge = nn.ModuleList(
            nn.Sequential(nn.ConvTranspose2d(passed, passed, 2, 2), nn.LeakyReLU(0.2))
            for _ in widths[1:]
        )
        self.heads, self.right = nn.ModuleList(head(passed) for _ in range(exits)), head(passed)

    def outputs(self, image: Tensor) -> DepthOutputs:
        require_between("exit_level", self.exit_level, 0, len(self.heads) - 1)
        maps = self.encoder(image)
        estimates = [self.estimators[-1](maps[-1])]
        for level in reversed(range(self.exit_level, len(maps) - 1)):
            guess = crop_like(self.enlarge[level](estimates[0]), maps[level])
            estimates.insert(0, self.estimators[level](torch.cat([maps[level], guess], dim=1)))
        heads = list(self.heads)[self.exit_level :]
        scales = [head(one) for head, one in zip(heads, estimates, strict=False)]
        extras = {} if self.exit_level else {"right": self.right(estimates[0])}
        return DepthOutputs(scales, estimates, extras)

    def first_guess(self) -> Tensor:
        return self.right.first_guess()
