"""The checks of lesson 19."""

import torch
from torch import Tensor

from mdecourse.classic.slam import flip_belief, step_length, update_belief, voxel_means
from mdecourse.course.exercise import Case, Exercise, Feedback, Function
from mdecourse.course.watching import Shapes


def _step_cases() -> list[Case]:
    predicted = 4 + 30 * torch.rand(21)
    triangulated = predicted / 0.8 * (0.5 * torch.randn(21)).exp()
    some = triangulated * (torch.arange(21) >= 6)
    return [
        Case("21 corners", (triangulated, predicted)),
        Case("corners of which six are unknown", (some, predicted), "Leave out those at 0."),
    ]


STEP_LENGTH = Exercise(
    step_length,
    _step_cases,
    {
        "The ratio is upside down.": lambda steps, metres: 1 / step_length(steps, metres),
        "A mean follows one wild corner. Take the median.": lambda a, b: (b / a).mean(),
        "That is the ratio of the medians. Take the median of the ratios.": (
            lambda steps, metres: metres.median() / steps.median()
        ),
    },
)


def _both(function: Function, *arguments: object) -> Tensor:
    """A mean and a variance, as one tensor."""
    result = function(*arguments)
    if not (isinstance(result, tuple | list) and list(map(type, result)) == [Tensor, Tensor]):
        raise Feedback("must return two tensors: `return mean, variance`.")
    if result[0].shape != result[1].shape:
        raise Feedback("returns a mean and a variance of different shapes.")
    return torch.stack(list(result))


FLIP_BELIEF = Exercise(
    flip_belief,
    lambda: [Case("two pictures", (*(2 + 9 * torch.rand(2, 2, 1, 4, 6)), 0.1))],
    {
        "Mirror the second map back, with `.flip(-1)`.": (
            lambda a, b, floor: flip_belief(a, b.flip(-1), floor)
        ),
        "The belief is about log depth.": lambda a, b, floor: flip_belief(a.exp(), b.exp(), floor),
        "The floor is a deviation, so square it.": lambda a, b, floor: flip_belief(
            a, b, floor**0.5
        ),
        "Average the two logarithms, not the two depths.": lambda a, b, floor: (
            ((a + b.flip(-1)) / 2).log(),
            flip_belief(a, b, floor)[1],
        ),
        "Return the variance, not its root.": (
            lambda a, b, floor: (flip_belief(a, b, floor)[0], flip_belief(a, b, floor)[1].sqrt())
        ),
    },
    observe=_both,
)


def _update_cases() -> list[Case]:
    mean, measured = torch.randn(2, 1, 1, 3, 4)
    variance, noise = 0.05 + torch.rand(2, 1, 1, 3, 4)
    blind = noise.where(torch.arange(4) > 1, torch.inf)
    hint = "Infinity over infinity is NaN. Use the gain, variance / (variance + noise)."
    return [
        Case("twelve pixels", (mean, variance, measured, noise)),
        Case("pixels whose noise is infinite", (mean, variance, measured, blind), hint),
    ]


UPDATE_BELIEF = Exercise(
    update_belief,
    _update_cases,
    {
        "The vaguer of the two gets more say. Swap the weights.": (
            lambda mean, variance, measured, noise: update_belief(measured, variance, mean, noise)
        ),
        "Both are variances already. Do not square them.": (
            lambda mean, variance, measured, noise: update_belief(
                mean, variance**2, measured, noise**2
            )
        ),
        "The mean is right, but the variance must shrink.": (
            lambda mean, variance, measured, noise: (
                update_belief(mean, variance, measured, noise)[0],
                variance,
            )
        ),
        "The variance is (1 - gain) times the old.": lambda mean, variance, measured, noise: (
            update_belief(mean, variance, measured, noise)[0],
            variance - update_belief(mean, variance, measured, noise)[1],
        ),
    },
    observe=_both,
)


def _in_order(function: Function, *arguments: object) -> Tensor:
    """The rows may come in any order."""
    with Shapes() as seen:
        rows = function(*arguments)
    if len(seen.made) > 100:
        raise Feedback("loops over cubes or points. A map has millions: use `index_add_`.")
    return rows[rows[:, 0].argsort()] if isinstance(rows, Tensor) and rows.ndim == 2 else rows


def _voxel_cases() -> list[Case]:
    points, values = torch.rand(400, 3), torch.rand(400, 4)
    hint = "`.long()` rounds towards 0, which joins the cubes on either side of it. Use `.floor()`."
    return [
        Case("400 points in 64 cubes", (points, values, 0.25)),
        Case("negative coordinates", (points - 0.5, values, 0.25), hint),
    ]


def _sums(points: Tensor, values: Tensor, side: float) -> Tensor:
    counts = (points / side).floor().unique(dim=0, return_counts=True)[1]
    return voxel_means(points, values, side) * counts[:, None]


VOXEL_MEANS = Exercise(
    voxel_means,
    _voxel_cases,
    {
        "Those are sums. Divide by each cube's count.": _sums,
        "Use floor, not round.": lambda p, values, side: voxel_means(p + side / 2, values, side),
        "Average the values, not the points.": lambda p, _, side: voxel_means(p, p, side),
    },
    if_it_crashes="the sums are (M, C) and the counts (M,), so divide by `counts[:, None]`.",
    observe=_in_order,
)

EXERCISES = [STEP_LENGTH, FLIP_BELIEF, UPDATE_BELIEF, VOXEL_MEANS]
