"""Matching costs: how badly each left pixel fits the right one at each disparity."""

from collections.abc import Callable

import torch
from torch import Tensor

from mdecourse.classic.stereo._tensors import shifted_views, to_grey


def cost_volume(left: Tensor, right: Tensor, max_disparity: int) -> Tensor:
    """Compare each left pixel with the right pixel d columns further left, for every d.

    Args:
        left: (B, C, H, W) floats in [0, 1].
        right: The same shape.
        max_disparity: The largest d, in pixels. It is less than W.

    Returns:
        (B, max_disparity + 1, H, W) absolute differences, averaged over the channels. Where the
        right pixel would lie outside the image the cost is 1, the worst there is.
    """
    batch, _, height, width = left.shape
    volume = left.new_ones(batch, max_disparity + 1, height, width)
    for d in range(max_disparity + 1):
        volume[:, d, :, d:] = (left[..., d:] - right[..., : width - d]).abs().mean(dim=1)
    return volume


def census(image: Tensor) -> Tensor:
    """Describe each pixel by which of its eight neighbours are darker than it is.

    Only the order of the grey levels counts, so a change of exposure changes nothing.

    Args:
        image: (B, C, H, W) floats.

    Returns:
        (B, 1, H, W) uint8. Bit 0 is the upper left neighbour, and the rest follow in reading order.
    """
    neighbours = shifted_views(to_grey(image), rows=1, columns=1)
    centre = neighbours.pop(4)
    code = torch.zeros_like(centre, dtype=torch.uint8)
    for bit, neighbour in enumerate(neighbours):
        code |= (neighbour < centre).byte() << bit
    return code


def census_cost(left: Tensor, right: Tensor, max_disparity: int) -> Tensor:
    """Count the bits in which the `census` codes of two (B, C, H, W) images differ.

    Returns:
        (B, max_disparity + 1, H, W) uint8 from 0 to 8, and 3 outside the right image.
    """

    def hamming(a: Tensor, b: Tensor) -> Tensor:
        # PyTorch cannot count bits, so add them up within the byte: twos, fours, then all eight.
        bits = a ^ b
        bits -= (bits >> 1).bitwise_and_(0b01010101)
        bits = (bits >> 2).bitwise_and_(0b00110011).add_(bits & 0b00110011)
        return (bits >> 4).add_(bits).bitwise_and_(0b00001111)

    return _sweep(census(left), census(right), max_disparity, hamming, outside=3)


def gradient_cost(left: Tensor, right: Tensor, max_disparity: int) -> Tensor:
    """Compare the horizontal gradients of two (B, C, H, W) images in [0, 1].

    Census sees only the signs of differences, which on a plain wall are noise. This adds their
    size, and is capped so that one strong edge cannot outvote the rest of a window.

    Returns:
        (B, max_disparity + 1, H, W) uint8 absolute differences, in 255ths of the range of grey and
        at most 4, and 2 outside the right image.
    """

    def gradient(image: Tensor) -> Tensor:
        before, _, after = shifted_views(to_grey(image), rows=0, columns=1)
        return (255 * (after - before) + 128).round().clamp(0, 255).byte()

    def difference(a: Tensor, b: Tensor) -> Tensor:
        # Bytes have no sign, so a - b would wrap around.
        return a.maximum(b).sub_(a.minimum(b)).clamp_(max=4)

    return _sweep(gradient(left), gradient(right), max_disparity, difference, outside=2)


def _sweep(
    left: Tensor,
    right: Tensor,
    max_disparity: int,
    distance: Callable[[Tensor, Tensor], Tensor],
    outside: int,
) -> Tensor:
    """Build a volume from two (B, 1, H, W) maps, a disparity at a time so as to stay in the cache.

    `outside` is the cost of a match that the right camera cannot see. A middling one neither
    attracts nor repels, and leaves the choice to the pixel's neighbours.
    """
    batch, _, height, width = left.shape
    volume = left.new_full((batch, max_disparity + 1, height, width), outside)
    for d in range(min(max_disparity + 1, width)):
        volume[:, d : d + 1, :, d:] = distance(left[..., d:], right[..., : width - d])
    return volume
