"""Asking a network what it looks at."""

import copy

import torch
from torch import Tensor, nn


def receptive_field(network: nn.Module, images: Tensor, row: int, column: int) -> Tensor:
    """How much each pixel sways the depth at one place: the *effective* receptive field.

    Args:
        network: Maps images (B, 3, H, W) to depth (B, 1, H, W). It is not changed.

    Returns:
        (H, W) shares that sum to 1: |d ln depth / d pixel|, summed over colours and images.
    """
    # In training mode, batch normalisation would let every pixel reach every other.
    network, images = copy.deepcopy(network).to(images).eval(), images.clone().requires_grad_()
    with torch.enable_grad():
        (slopes,) = torch.autograd.grad(network(images)[:, 0, row, column].log().sum(), images)
    return slopes.abs().sum((0, 1)) / slopes.abs().sum()
