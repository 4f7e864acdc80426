"""The checks of lesson 10."""

import torch
from torch import Tensor

from mdecourse.course.exercise import Case, Exercise, Function
from mdecourse.geometry import invert_pose, make_pose, pose_from_motion
from mdecourse.losses import (
    auto_mask,
    edge_aware_smoothness,
    explainability_loss,
    minimum_reprojection,
)


def _pose_cases() -> list[Case]:
    single = "Keep the batch dimension, even when it is 1."
    return [
        Case("random poses", (torch.randn(5, 6),)),
        Case("a batch of one", (torch.randn(1, 6),), single),
    ]


def _observe_inverse(invert: Function, motion: Tensor) -> Tensor:
    """Gradients go to the six numbers, as right answers differ on matrices that are not poses."""
    return invert(pose_from_motion(motion))


def _inverse_with(translation: Function) -> Function:
    return lambda pose: make_pose(
        pose[:, :3, :3].mT, translation(pose[:, :3, :3], pose[:, :3, 3:])[..., 0]
    )


INVERT_POSE = Exercise(
    invert_pose,
    _pose_cases,
    {
        "The rotation is right, but -t is still written in frame b's axes. Solve X' = R X + t for "
        "X: t gets rotated too.": _inverse_with(lambda R, t: -t),
        "The translation has the wrong sign. Solve X' = R X + t for X.": (
            _inverse_with(lambda R, t: R.mT @ t)
        ),
        "The translation is turned the wrong way: by R, where it needs R's transpose.": (
            _inverse_with(lambda R, t: -R @ t)
        ),
        "A transpose inverts a rotation, but not a whole pose: t lands in the bottom row.": (
            lambda pose: pose.mT
        ),
    },
    trained=(0,),
    if_it_crashes="Mind the shapes: `.mT` transposes a batch (`.T` does not), `@` needs t as a "
    "(B, 3, 1) column, and `make_pose` takes it as (B, 3).",
    observe=_observe_inverse,
)


def _errors(sources: int) -> Tensor:
    return 0.5 * torch.rand(3, sources, 6, 10)


def _explainability_cases() -> list[Case]:
    masks = 0.05 + 0.9 * torch.rand(3, 2, 6, 10)
    return [
        Case("random errors and masks", (_errors(2), masks, 0.2)),
        Case("another price", (_errors(2), masks, 0.05)),
        Case("masks of 1", (_errors(2), torch.ones_like(masks), 0.2), "Full belief costs nothing."),
    ]


EXPLAINABILITY_LOSS = Exercise(
    explainability_loss,
    _explainability_cases,
    {
        "There is no price for giving up, so the network would set every mask to 0.": (
            lambda errors, masks, price: (masks * errors).mean()
        ),
        "ln(mask) is negative, so adding it rewards giving up. Subtract it.": (
            lambda errors, masks, price: explainability_loss(errors, masks, -price)
        ),
        "The mask does not weight the error, so it has no reason to leave 1.": (
            lambda errors, masks, price: (errors - price * masks.log()).mean()
        ),
        "This is the sum over pixels. Take the mean.": (
            lambda errors, masks, price: explainability_loss(errors, masks, price) * errors.numel()
        ),
    },
    trained=(0, 1),
)

MINIMUM_REPROJECTION = Exercise(
    minimum_reprojection,
    lambda: [
        Case("two sources", (_errors(2),)),
        Case("three sources", (_errors(3),), "N may be more than 2. Reduce over dim=1."),
        Case("one source", (_errors(1),), "N may be any number. Reduce over dim=1."),
    ],
    {
        "This is the mean, which still blames a pixel for the frame in which it is hidden.": (
            lambda errors: errors.mean(1, keepdim=True)
        ),
        "This is the worst source. The best has the lowest error.": (
            lambda errors: errors.amax(1, keepdim=True)
        ),
        "You choose one source for the whole image. Each pixel chooses its own.": (
            lambda errors: errors[range(len(errors)), errors.mean((2, 3)).argmin(1)][:, None]
        ),
        "You reduce over the batch. The sources are dim=1.": lambda errors: errors.amin(0, True),
    },
    trained=(0,),
)


def _mask_cases() -> list[Case]:
    same = _errors(2)
    ties = "Where warping changes nothing, the pixel says nothing about depth. Use a strict <."
    return [
        Case("random errors", (_errors(2), _errors(2))),
        Case("three sources", (_errors(3), _errors(3))),
        Case("equal errors", (same, same), ties),
    ]


AUTO_MASK = Exercise(
    auto_mask,
    _mask_cases,
    {
        "The mask is inverted. True means keep: warping made the pixel better.": (
            lambda warped, unwarped: auto_mask(unwarped, warped)
        ),
        "You compare means over the sources. Compare the best with the best.": (
            lambda warped, unwarped: warped.mean(1, True) < unwarped.mean(1, True)
        ),
        "You compare source by source. Take each side's minimum over the sources first.": (
            lambda warped, unwarped: warped < unwarped
        ),
        "You keep a pixel if any one source improves. Compare the best with the best.": (
            lambda warped, unwarped: (warped < unwarped).any(1, keepdim=True)
        ),
    },
    if_it_crashes="`min(dim=...)` returns values and indices. Take `.values`, or use `amin`.",
)


def _smoothness_cases() -> list[Case]:
    inverse = (0.1 + torch.rand(2, 1, 6, 9)) * torch.tensor([0.1, 3]).view(2, 1, 1, 1)
    image = torch.rand(2, 3, 6, 9)
    return [
        Case("random maps", (inverse, image)),
        Case("a flat wall", (torch.ones_like(inverse), image), "No step, no loss."),
    ]


def _smoothness(
    normalise: Function = lambda d: d / d.mean((2, 3), keepdim=True),
    weight: Function = lambda step: (-step.abs().mean(1, keepdim=True)).exp(),
    size: Function = torch.abs,
    axes: tuple[int, ...] = (2, 3),
) -> Function:
    return lambda inverse, image: sum(
        (size(normalise(inverse).diff(dim=a)) * weight(image.diff(dim=a))).mean() for a in axes
    )


EDGE_AWARE_SMOOTHNESS = Exercise(
    edge_aware_smoothness,
    _smoothness_cases,
    {
        "Without dividing by the mean, the network can lower this loss by pushing the whole scene "
        "away.": _smoothness(normalise=lambda d: d),
        "You divide by the mean of the whole batch. Each image has its own scale.": (
            _smoothness(normalise=lambda d: d / d.mean())
        ),
        "An edge in the image must make a step cheaper: the exponent is negative.": (
            _smoothness(weight=lambda step: step.abs().mean(1, keepdim=True).exp())
        ),
        "Average |d image| over the colours before the exponential, not after it.": (
            _smoothness(weight=lambda step: (-step.abs()).exp())
        ),
        "Take the absolute value of each colour's difference before averaging the colours.": (
            _smoothness(weight=lambda step: (-step.mean(1, keepdim=True).abs()).exp())
        ),
        "Steps up and down cancel in your mean. Take their absolute value.": (
            _smoothness(size=lambda step: step)
        ),
        "This is only the horizontal term. Add the vertical one.": _smoothness(axes=(3,)),
    },
    trained=(0,),
)

EXERCISES = [
    INVERT_POSE,
    EXPLAINABILITY_LOSS,
    MINIMUM_REPROJECTION,
    AUTO_MASK,
    EDGE_AWARE_SMOOTHNESS,
]
