"""The small pieces that networks share."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mdecourse.nets.quick import Elu, MirroredConv


def conv_block(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Module:
    """A convolution, batch normalisation and ReLU."""
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def elu_block(inputs: int, outputs: int) -> nn.Module:
    """A 3 x 3 convolution that mirrors the border, and ELU: Monodepth2's decoder block."""
    return nn.Sequential(MirroredConv(inputs, outputs), Elu())


def decoder_block(paper: bool) -> Callable[[int, int], nn.Module]:
    """The papers' block, or one that normalises: at class rates, depth's scale runs away else."""
    return elu_block if paper else conv_block


def merge_skip(coarse: Tensor, skip: Tensor) -> Tensor:
    """Join the decoder's coarse features to the encoder's fine ones.

    Args:
        coarse: (B, C, h, w), about half as high and wide as `skip`.
        skip: (B, S, H, W). H and W may be odd.

    Returns:
        (B, C + S, H, W): first `coarse`, enlarged with mode="nearest", then `skip`.
    """
    enlarged = F.interpolate(coarse, size=skip.shape[-2:], mode="nearest")
    return torch.cat([enlarged, skip], dim=1)


def enlarge(maps: Tensor, like: Tensor, mode: str = "bilinear") -> Tensor:
    """Resize maps (B, C, h, w) to the height and width of `like`."""
    return F.interpolate(maps, size=like.shape[-2:], mode=mode)


def stretch_to_multiple(images: Tensor, multiple: int) -> Tensor:
    """Resize until both sides divide. Padding would shift the depth against the picture."""
    size = [(side + multiple - 1) // multiple * multiple for side in images.shape[-2:]]
    return F.interpolate(images, size, mode="bilinear")


def merge_smoothly(coarse: Tensor, skip: Tensor) -> Tensor:
    """`merge_skip`, with bilinear enlargement."""
    return torch.cat([enlarge(coarse, skip), skip], dim=1)


def crop_like(maps: Tensor, like: Tensor) -> Tensor:
    """The top left part of `maps`, as high and wide as `like`. Halving rounds odd sides up."""
    return maps.narrow(2, 0, like.shape[2]).narrow(3, 0, like.shape[3])


def shuffle_up(maps: Tensor, like: Tensor) -> Tensor:
    """Spread each pixel's channels over 2 x 2 pixels: (B, 4 C, h, w) to (B, C, H, W) of `like`."""
    return crop_like(F.pixel_shuffle(maps, 2), like)


class Residual(nn.Module):
    """ResNet's basic block: two 3 x 3 convolutions, added to their input."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        second = nn.Conv2d(outputs, outputs, 3, padding=1, bias=False)
        self.branch = nn.Sequential(
            conv_block(inputs, outputs, stride), second, nn.BatchNorm2d(outputs)
        )
        same = inputs == outputs and stride == 1
        self.shortcut = nn.Identity() if same else nn.Conv2d(inputs, outputs, 1, stride)

    def forward(self, maps: Tensor) -> Tensor:
        return (self.shortcut(maps) + self.branch(maps)).relu()


def add_coordinates(maps: Tensor) -> Tensor:
    """Append each pixel's row and column, from -1 to 1: (B, C, H, W) to (B, C + 2, H, W).

    A convolution does the same everywhere, but how low a pixel lies is the best cue to its depth.
    """
    batch, _, height, width = maps.shape
    rows, columns = (torch.linspace(-1, 1, n, device=maps.device).to(maps) for n in (height, width))
    grids = [line.expand(batch, 1, height, width) for line in (rows[:, None], columns)]
    return torch.cat([maps, *grids], dim=1)


def normalise(images: Tensor) -> Tensor:
    """Bring colours in [0, 1] to about zero mean and unit deviation."""
    return (images - 0.45) / 0.225


def prepare(images: Tensor, coordinates: bool = True) -> Tensor:
    """What the course's own encoders start from: normalised colours, and each pixel's place."""
    maps = add_coordinates(normalise(images)) if coordinates else normalise(images)
    return maps.contiguous(memory_format=torch.channels_last)
