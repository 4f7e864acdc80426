"""What a loss term can see: one batch in one phase of training."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

import torch
from torch import Tensor

from mdecourse.data import Sample

if TYPE_CHECKING:
    from mdecourse.methods.recipe import Recipe

P = ParamSpec("P")
R = TypeVar("R")


@dataclass
class Step:
    """The networks look at `seen`, which may be recoloured. Losses compare with `batch`."""

    recipe: "Recipe"
    batch: Sample
    seen: Sample
    progress: float = 0  # From 0 to 1 over the run.
    precision: torch.dtype = torch.float32
    notes: dict[str, Tensor] = field(default_factory=dict)  # Scalars for the history.
    results: dict[Hashable, Any] = field(default_factory=dict)  # See `shared`.

    def network(self, name: str) -> Any:
        """One of the recipe's networks."""
        return self.recipe.networks[name]

    def run(self, network: Callable[..., R], *inputs: Any) -> R:
        """Call a network in the run's precision. All that is outside this call is float32."""
        reduced = self.precision != torch.float32
        with torch.autocast(
            self.batch.image.device.type, self.precision if reduced else None, reduced
        ):
            return network(*inputs)


Term = Callable[[Step], Tensor]


def shared(
    compute: Callable[Concatenate[Step, P], R],
) -> Callable[Concatenate[Step, P], R]:
    """Compute something once in a step, however many terms ask for it with the same arguments."""

    @wraps(compute)
    def once(step: Step, /, *args: P.args, **kwargs: P.kwargs) -> R:
        key = (compute, args, tuple(kwargs.items()))
        if key not in step.results:
            step.results[key] = compute(step, *args, **kwargs)
        return step.results[key]

    return once
