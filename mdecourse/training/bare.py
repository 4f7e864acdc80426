"""Training with nothing added, for lesson 07. Recipes train in `loop.py`."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor, nn


def bare_loop(
    network: nn.Module,
    batches: Iterable[tuple[Tensor, Tensor]],
    loss_function: Callable[[Tensor, Tensor], Tensor],
    learning_rate: float,
) -> list[float]:
    """Take one step of Adam on each batch, changing `network` in place.

    The network may arrive in either mode. It learns in training mode, and is left in evaluation
    mode, ready to predict.

    Args:
        network: Maps images (B, 3, H, W) to depth (B, 1, H, W).
        batches: Pairs of images and true depth.
        loss_function: Called as `loss_function(prediction, truth)`.
        learning_rate: Adam's. Its other settings keep their defaults.

    Returns:
        Each batch's loss before its update, as a plain float.
    """
    optimiser = torch.optim.Adam(network.parameters(), lr=learning_rate)
    network.train()
    history = []
    for images, truth in batches:
        prediction = network(images)
        loss = loss_function(prediction, truth)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        history.append(loss.item())
    network.eval()
    return history
