"""The common budget: how long and how fast class-size recipes learn, so that they compare."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from torch import nn
from torch.optim import Optimizer

from mdecourse.geometry import Kind
from mdecourse.methods.optimisers import Adam, Muon
from mdecourse.methods.recipe import Budget, Phase, Recipe
from mdecourse.methods.step import Term


@dataclass(frozen=True)
class Regime:
    """How long, how fast and by which optimiser a recipe learns."""

    name: str
    rate: float
    budget: Budget
    optimiser: Callable[..., Optimizer] = Muon

    def phase(
        self, learners: Iterable[str], terms: Mapping[str, tuple[float, Term]], **more: Any
    ) -> Phase:
        """A phase in which the named networks learn. `more` goes to `Phase`."""
        rates = dict.fromkeys(learners, self.rate)
        return replace(Phase(self.name, rates, terms, optimiser=self.optimiser), **more)

    def recipe(
        self,
        networks: Mapping[str, nn.Module],
        terms: Mapping[str, tuple[float, Term]],
        needs: set[str],
        kind: Kind,
        **more: Any,
    ) -> Recipe:
        """A recipe of one phase, in which all networks learn. `more` goes to `Recipe`."""
        return Recipe(networks, [self.phase(networks, terms)], needs, kind, self.budget, **more)


LABELS = Regime("labels", 1e-2, Budget(steps=1500, batch=8))  # That of `unet`.
GENTLE = replace(LABELS, rate=3e-3)  # For networks whose softmaxes saturate at that rate.
VIEWS = Regime("views", 3e-3, Budget(steps=1600, batch=8))  # That of `monodepth2`.


def by_adam(rate: float, budget: Budget, name: str = "labels") -> Regime:
    """A paper's rate and length of training."""
    return Regime(name, rate, budget, Adam)
