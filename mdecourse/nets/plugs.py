"""Running a network on someone else's functions."""

from collections.abc import Callable
from typing import Any, TypeVar

from torch import nn

from mdecourse.errors import UserError

M = TypeVar("M", bound=nn.Module)


def plug_in(network: M, **functions: Callable[..., Any]) -> M:
    """Make every layer that keeps a function under one of these names call yours instead.

    It changes `network` (or a recipe) in place: `plug_in(recipe, attention=my_attention)`. The
    functions are not saved with the weights.
    """
    for name, function in functions.items():
        layers = [layer for layer in network.modules() if callable(vars(layer).get(name))]
        if not layers:
            raise UserError(f"No layer of this network calls a function named {name!r}.")
        for layer in layers:
            setattr(layer, name, function)
    return network
