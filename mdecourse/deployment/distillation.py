"""Training a small network to give a trained one's answers."""

import copy
from collections.abc import Callable
from dataclasses import replace
from hashlib import sha256
from typing import Any, cast

import torch
from torch import Tensor

from mdecourse import methods
from mdecourse.data import Dataset, Held, domain_of, resolution_for
from mdecourse.data.augment import random_flip
from mdecourse.errors import UserError, require_between
from mdecourse.losses import distillation_loss
from mdecourse.methods import Phase, Step
from mdecourse.methods.terms import predicted
from mdecourse.model import Model
from mdecourse.nets import DepthNetwork
from mdecourse.training import train


def distil(
    teacher: Model,
    student: Model | str,
    data: Dataset | str | None = None,
    *,
    labels: float = 0,
    loss: Callable[[Tensor, Tensor, Tensor, float], Tensor] = distillation_loss,
    **settings: Any,
) -> Model:
    """Train a student on a teacher's depth. The result does not need the teacher any more.

    Args:
        student: A model to go on from, such as `prune(teacher, 0.5)`; or the name of a method,
            for its class-size depth network with fresh weights.
        data: By default the teacher's.
        labels: From 0 to 1, how far true depth pulls the target away from the teacher's answer.
            At 0, pictures are all that the data needs.
        settings: Those of `train`. The resolution is by default the teacher's, reshaped to suit
            another data set.
    """
    require_between("labels", labels, 0, 1)
    if data is None and teacher.domain == Held.name:
        raise UserError("The teacher was trained on samples in memory. Pass them as `data`.")
    data = teacher.settings.data if data is None else data
    at_home = domain_of(data if isinstance(data, str) else data.source) == teacher.domain
    kind = teacher.recipe.kind if at_home or teacher.recipe.kind != "metric" else "relative"
    if labels and kind != "metric":
        raise UserError("The teacher gives no metres on this data, so labels must be 0.")
    if isinstance(data, str) and settings.get("resolution") is None:
        size = teacher.settings.resolution
        settings["resolution"] = size if at_home else resolution_for(data, size)
    if isinstance(student, str):
        recipe = methods.build("unet", network=student, seed=settings.get("seed", 0))
        if recipe.inputs != ("image",):
            raise UserError(f"A student may need only pictures, and {student} also needs K.")
    else:
        recipe = copy.deepcopy(student.recipe)
    teacher = replace(teacher, recipe=copy.deepcopy(teacher.recipe))

    unit = 1.0
    if teacher.recipe.kind == "relative":  # Its numbers may lie outside the student's range.
        ours, theirs = (cast(DepthNetwork, r.networks["depth"]) for r in (recipe, teacher.recipe))
        unit = float(ours.first_guess()) / float(theirs.first_guess())

    def imitate(step: Step) -> Tensor:
        teacher.recipe.to(step.batch.image.device)
        taught, outputs = unit * teacher.predict(step.batch).depth, predicted(step)
        truth = step.batch.depth if labels else taught
        depths = [outputs.depth(step.batch.size, scale) for scale in range(len(outputs.scales))]
        return torch.stack([loss(depth, taught, truth, labels) for depth in depths]).mean()

    own = recipe.phases[0]  # A pretrained network needs its own gentle rate.
    rates, terms = {"depth": max(own.learn.values())}, {"distillation": (1, imitate)}
    recipe.phases = [Phase("distillation", rates, terms, optimiser=own.optimiser)]
    recipe.needs = frozenset([*teacher.recipe.inputs, *["depth"] * bool(labels)])
    recipe.augment = random_flip  # Its own may need a second camera.
    recipe.kind, recipe.compiles, recipe.scenes = kind, False, recipe.scenes | teacher.scenes
    if recipe.blueprint is not None:  # So that a run is not resumed with another teacher.
        weights = teacher.recipe.networks["depth"].parameters()
        digest = sha256(b"".join(w.detach().cpu().numpy().tobytes() for w in weights)).hexdigest()
        facts = {"teacher": f"{teacher} ({digest[:12]})", "labels": f"{labels:g}"}
        recipe.blueprint = replace(recipe.blueprint, replaced=recipe.blueprint.replaced | facts)
    return train(recipe, data, **settings)
