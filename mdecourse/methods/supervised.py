"""Methods that learn from true depth (lesson 07)."""

from collections.abc import Callable
from dataclasses import replace

from torch import Tensor, nn

from mdecourse import losses, nets
from mdecourse.data.augment import flip_and_zoom
from mdecourse.errors import choose
from mdecourse.methods.budgets import LABELS, Regime
from mdecourse.methods.optimisers import Muon
from mdecourse.methods.recipe import Budget, Phase, Recipe
from mdecourse.methods.registry import method
from mdecourse.methods.terms import supervised

Loss = Callable[[Tensor, Tensor], Tensor]
LOSSES: dict[str, Loss] = {
    "log-l1": losses.log_l1,
    "l1": losses.l1,
    "l2": losses.l2,
    "scale-invariant": losses.scale_invariant,
    "berhu": losses.berhu,
    "densedepth": losses.densedepth_loss,
    "silog": losses.silog_loss,
    "meter": losses.meter_loss,
}


def chosen_loss(loss: Loss | str) -> Loss:
    """A loss, or the one of this name."""
    return choose(LOSSES, loss, "loss") if isinstance(loss, str) else loss


def from_labels(network: nn.Module, loss: Loss | str, regime: Regime = LABELS) -> Recipe:
    """The recipe of a depth network that learns metres from one loss against true depth."""
    terms = {"depth": (1, supervised(chosen_loss(loss)))}
    return regime.recipe({"depth": network}, terms, {"depth"}, "metric")


@method("unet", "07", "idea", "Ronneberger, Fischer and Brox, MICCAI 2015")
def unet(
    size: str,
    pretrained: bool,
    loss: Loss | str = "log-l1",
    merge: Callable[[Tensor, Tensor], Tensor] = nets.merge_skip,
    zoom: float = 1.0,
) -> Recipe:
    """An encoder sees the whole scene, and skip connections give the decoder its edges back.

    The paper segments microscope images. This one is far narrower, halves by strided convolution,
    normalises by batch, is told each pixel's position, ends in a depth head, and learns by Muon.
    With a `zoom` above 1, it also trains on windows that are enlarged up to so many times.
    """
    networks = {"depth": nets.small_unet(merge=merge)}
    terms = {"depth": (1, supervised(chosen_loss(loss)))}
    return LABELS.recipe(networks, terms, {"depth"}, "metric", augment=flip_and_zoom(zoom))


@method("eigen2014", "07", "published", "Eigen, Puhrsch and Fergus, NeurIPS 2014")
def eigen2014(size: str, pretrained: bool, loss: Loss = losses.scale_invariant) -> Recipe:
    """A coarse network guesses the layout; a fine one, trained afterwards, sharpens it.

    Unlike the paper's, the coarse convolutions are not pretrained, the optimiser is Adam (Muon at
    class size), the only augmentation is a flip, and the fine network starts as a copy of the
    coarse guess.

    Diagnosis: it is nearly as poor on its training streets (`evaluate --split train`), so it lacks
    capacity more than data. The whole layout passes through one layer of 256 numbers, and the fine
    network sees too small a window to repair it.
    """
    if size == "paper":
        network, rate, budget = nets.EigenNetwork(), 1e-4, Budget(100_000, 32, (228, 304))
    else:
        network = nets.EigenNetwork((64, 192), (16, 32, 48), 256, 16, dropout=0, padded=True)
        rate, budget = 5e-4, LABELS.budget
    phases = [
        Phase("coarse", {"depth.coarse": rate}, {"coarse": (1, supervised(loss, 1))}, (0, 0.6)),
        Phase("fine", {"depth.fine": rate}, {"fine": (1, supervised(loss, 0))}, (0.6, 1)),
    ]
    if size != "paper":
        phases = [replace(phase, optimiser=Muon) for phase in phases]
    return Recipe({"depth": network}, phases, {"depth"}, "metric", budget)
