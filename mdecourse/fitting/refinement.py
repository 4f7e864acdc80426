"""Training a depth network further on the one clip that it is to be used on."""

import copy
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from mdecourse.classic.slam import Path, Shot
from mdecourse.data import Held, Sample
from mdecourse.data.augment import random_flip
from mdecourse.methods import Phase, Step
from mdecourse.methods.synthesis import QUICK, Sources, reprojection
from mdecourse.methods.terms import SMOOTH, predicted
from mdecourse.model import Model
from mdecourse.training import train

RATE = 1e-3


def triplets(shot: Shot, path: Path, depths: Tensor, every: int = 1) -> list[Sample]:
    """The keyframes that the camera travelled to and from, each with its neighbours and poses.

    `depths` (N, 1, h, w) is what the network predicts now, in its own unit, and what `path` was
    found with. It becomes each sample's `depth`. The poses are brought to that unit, so that only
    shapes are left to learn.
    """
    samples = []
    for index in path.passed[::every]:
        poses = path.source_from_target([index - 1, index + 1], index)
        poses[:, :3, 3] /= path.scales[index]
        before, image, after = shot.pictures[index - 1 : index + 2]
        samples.append(Sample(image, depths[index], path.K, torch.stack([before, after]), poses))
    return samples


def adjusted_views(step: Step) -> Sources:
    """The neighbours, with the poses that bundle adjustment found."""
    return Sources(step.batch.neighbours, step.batch.neighbour_from_target)


def departure(step: Step) -> Tensor:
    """How far log depth has moved from where it began.

    Any depth rebuilds a blank sky. Without this, smoothing would pull it as near as the trees.
    """
    return (predicted(step).depth(step.batch.size) / step.batch.depth).log().abs().mean()


def refine(model: Model, samples: Sequence[Sample], hold: float = 0.005, **settings: Any) -> Model:
    """Fine-tune a copy of `model` on `triplets`.

    Args:
        hold: The weight of `departure`.
        settings: Those of `train`.
    """
    terms = {"photometric": (1, reprojection(adjusted_views, QUICK)), **SMOOTH}
    terms["departure"] = (hold, departure)
    recipe = copy.deepcopy(model.recipe)
    recipe.phases = [Phase("refinement", {"depth": RATE}, terms, keeps_statistics=True)]
    recipe.needs = frozenset({"depth", "neighbours", "neighbour_from_target"})
    recipe.augment, recipe.appearance = random_flip, lambda batch: batch
    recipe.kind, recipe.exact_depth, recipe.compiles = "relative", False, False
    return train(recipe, Held(samples, "train"), start_from=model, **settings)
