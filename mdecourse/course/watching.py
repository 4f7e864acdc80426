"""Seeing how an answer works, to catch a right one that would stall the lesson on real sizes."""

from collections.abc import Callable
from typing import Any

from torch import Size, Tensor
from torch.overrides import TorchFunctionMode


class Shapes(TorchFunctionMode):
    """Within `with Shapes() as seen`, `seen.made` gets the shape of each tensor that is made."""

    def __init__(self) -> None:
        super().__init__()
        self.made: list[Size] = []

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = function(*args, **kwargs or {})
        if isinstance(result, Tensor):
            self.made.append(result.shape)
        return result
