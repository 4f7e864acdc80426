"""The checks of lesson 03."""

from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor

from mdecourse.classic.stereo import (
    cost_volume,
    depth_from_disparity,
    parabola_offset,
    path_message,
    rectifying_rotation,
)
from mdecourse.course.exercise import Case, Exercise, Function


def _disparity_cases() -> list[Case]:
    disparity = 1 + 30 * torch.rand(2, 1, 6, 8)
    holes = torch.rand_like(disparity) < 0.3
    return [
        Case("random disparities", (disparity, 500.0, 0.2)),
        Case(
            "disparities below one pixel",
            (disparity / 40, 720.0, 0.54),
            "A fraction of a pixel is a real match, far away. Do not clamp or round it.",
        ),
        Case(
            "a map with holes",
            (disparity * ~holes, 500.0, 0.2),
            "A disparity of 0 means no match. Its depth should be 0, which means unknown.",
        ),
        Case(
            "negative disparities",
            (disparity.where(~holes, -disparity), 500.0, 0.2),
            "A negative disparity would lie behind the cameras. Test `> 0`, not `!= 0`.",
        ),
    ]


DEPTH_FROM_DISPARITY = Exercise(
    depth_from_disparity,
    _disparity_cases,
    {
        "This is inverse depth. Near things move most, so the disparity is the divisor.": (
            lambda d, f, b: d / (f * b)
        ),
        "Your depth grows with the disparity, but near things move most. Divide by it.": (
            lambda d, f, b: f * b * d
        ),
        "The baseline is missing, and nothing else here is in metres.": lambda d, f, b: f / d,
        "The focal length is missing. Its pixels cancel those of the disparity.": (
            lambda d, f, b: b / d
        ),
        "The baseline multiplies: with a wider rig, the same disparity means a farther point.": (
            lambda d, f, b: f / (b * d)
        ),
        "f B / 0 is inf, and 0 times inf is NaN, so multiplying by a mask is too late. Choose with "
        "`torch.where`.": lambda d, f, b: f * b / d * (d > 0),
    },
)


def _rotation_cases() -> list[Case]:
    def centres(count: int) -> Tensor:
        return torch.tensor([0.5, 0, 0]) + 0.1 * torch.randn(count, 3)

    return [
        Case("five crooked rigs", (centres(5),)),
        Case("one rig", (centres(1),), "Keep the batch dimension: avoid a bare `squeeze()`."),
        Case(
            "exactly three rigs",
            (centres(3),),
            "`torch.cross` takes the first dimension of size 3, here the batch. Give it `dim=1`.",
        ),
        Case(
            "a rig that is already rectified",
            (torch.tensor([[0.54, 0, 0]]),),
            "It needs no turn, so the answer is the identity.",
        ),
    ]


def _rotation(
    centre: Tensor, unit_x: Function = F.normalize, unit_y: Function = F.normalize
) -> Tensor:
    x = unit_x(centre)
    y = unit_y(torch.linalg.cross(torch.tensor([[0.0, 0, 1]]), x))
    return torch.stack([x, y, torch.linalg.cross(x, y)], dim=1)


def _with_signs(*signs: int) -> Function:
    return lambda centre: _rotation(centre) * torch.tensor(signs)[:, None]


RECTIFYING_ROTATION = Exercise(
    rectifying_rotation,
    _rotation_cases,
    {
        "Your axes are the columns, which gives the opposite rotation. A point's new coordinates "
        "are its dot products with the axes, so they are the rows: stack along dim=1.": (
            lambda centre: _rotation(centre).mT
        ),
        "The batch comes first. `torch.stack` adds its dimension in front unless given dim=1.": (
            lambda centre: _rotation(centre).transpose(0, 1)
        ),
        "Your y points up. The order of a cross product sets its sign: y is forward cross x.": (
            _with_signs(1, -1, -1)
        ),
        "Your y points up, which mirrors the picture. The order is forward cross x.": (
            _with_signs(1, -1, 1)
        ),
        "Your z points backwards. The order of a cross product sets its sign: z is x cross y.": (
            _with_signs(1, 1, -1)
        ),
        "Your y is too short. A cross product of unit vectors has length 1 only if they are at "
        "right angles, so normalise it.": partial(_rotation, unit_y=torch.clone),
        "Your x is as long as the baseline. Normalise it, since a rotation stretches nothing.": (
            partial(_rotation, unit_x=torch.clone)
        ),
        "Your x is not a unit vector. `c.norm()` covers the whole batch: give it dim=1.": partial(
            _rotation, unit_x=lambda v: v / v.norm()
        ),
        "You divide by the norm of the whole batch. Each rig has its own: use dim=1.": partial(
            _rotation, unit_x=lambda v: v / v.norm(), unit_y=lambda v: v / v.norm()
        ),
    },
    if_it_crashes="Both sides of a cross product must be floats with two dimensions: make k with "
    "`torch.tensor([[0.0, 0.0, 1.0]])`.",
)


def _volume_cases() -> list[Case]:
    def pair(*shape: int) -> tuple[Tensor, Tensor]:
        return torch.rand(shape), torch.rand(shape)

    channels = "Average over however many channels there are, not always three."
    return [
        Case("a random pair", (*pair(2, 3, 6, 12), 4)),
        Case("a pair with eight channels", (*pair(1, 8, 4, 9), 3), channels),
        Case("a grey pair", (*pair(1, 1, 4, 9), 3), channels),
        Case("the widest search", (*pair(1, 3, 4, 6), 5), "At d = W - 1 one column overlaps."),
    ]


def _volume(
    left: Tensor,
    right: Tensor,
    max_disparity: int,
    distance: Function = lambda difference: difference.abs().mean(1),
    outside: Function = lambda wrapped, left: 1.0,
    way: int = 1,
) -> Tensor:
    columns, slices = torch.arange(left.shape[-1]), []
    for d in range(max_disparity + 1):
        costs = distance(left - right.roll(way * d, -1))
        seen = (columns - way * d >= 0) & (columns - way * d < len(columns))
        slices.append(costs.where(seen, outside(costs, left)))
    return torch.stack(slices, 1)


COST_VOLUME = Exercise(
    cost_volume,
    _volume_cases,
    {
        "The last disparity is missing. `range(n)` stops at n - 1.": (
            lambda left, right, most: _volume(left, right, most - 1)
        ),
        "Your last slice is never filled. d includes max_disparity, but `range(n)` stops at "
        "n - 1.": lambda left, right, most: F.pad(
            _volume(left, right, most - 1), (0, 0, 0, 0, 0, 1), value=1
        ),
        "You look the wrong way. From the right camera things appear further left, at x - d.": (
            partial(_volume, way=-1)
        ),
        "Your costs are stored at the right image's columns. They belong at the left's, `d:`.": (
            lambda left, right, most: _volume(right, left, most, way=-1)
        ),
        "Where x - d is outside the image your cost is 0, a perfect match, which would always "
        "win. Start from ones.": partial(_volume, outside=lambda wrapped, left: 0.0),
        "Your shift wraps round, so the first d columns meet the far side of the image. Set "
        "their cost to 1.": partial(_volume, outside=lambda wrapped, left: wrapped),
        "You pad the right image with black, which a dark pixel would match. Set the cost of the "
        "first d columns to 1.": partial(_volume, outside=lambda wrapped, left: left.mean(1)),
        "You add up the channels. Average them, so that 1 is the worst cost.": partial(
            _volume, distance=lambda difference: difference.abs().sum(1)
        ),
        "These are squared differences. Use absolute ones.": partial(
            _volume, distance=lambda difference: difference.square().mean(1)
        ),
        "Without `abs`, the brightest right pixel would always win.": partial(
            _volume, distance=lambda difference: difference.mean(1)
        ),
        "Take the absolute value before the mean, or too much red cancels too little blue.": (
            partial(_volume, distance=lambda difference: difference.mean(1).abs())
        ),
    },
    if_it_crashes="Try d = 0 by hand: `:-d` is then empty, where `: width - d` is the whole row.",
)


def _message_cases() -> list[Case]:
    previous = 1 + 4 * torch.rand(2, 9, 12)
    ends = torch.full((1, 6, 2), 9.0)
    ends[0, 0, 0] = ends[0, -1, 1] = 1
    return [
        Case("random costs", (previous, 0.3, 1.5)),
        Case(
            "paths that are cheapest at the first or last disparity",
            (ends, 1.0, 5.0),
            "Each of those has only one neighbour.",
        ),
        Case(
            "a large penalty of shape (B, 1, N)",
            (previous, 0.3, 0.5 + 2 * torch.rand(2, 1, 12)),
            "`large_penalty` may be a tensor. Adding it to the (B, 1, N) minimum works either way.",
        ),
    ]


def _message(
    previous: Tensor,
    small: float,
    large: float | Tensor,
    shifts: tuple[int, ...] = (-1, 1),
    outside: float | None = torch.inf,
    lowest: Function = lambda previous: previous.amin(1, keepdim=True),
    dim: int = 1,
) -> Tensor:
    best = torch.minimum(previous, lowest(previous) + large)
    for shift in shifts:
        neighbour = previous.roll(shift, dim)
        if outside is not None:
            neighbour.select(dim, min(shift, 0)).fill_(outside)
        best = torch.minimum(best, neighbour + small)
    return best - lowest(previous)


def _always_step(previous: Tensor, small: float, large: float | Tensor) -> Tensor:
    steps = torch.cat([previous[:, 1:], previous[:, -2:-1]], 1) + small
    return steps - previous.amin(1, keepdim=True)


ONE_WAY = "Your disparity can step only one way. It may come from d - 1 or from d + 1."

PATH_MESSAGE = Exercise(
    path_message,
    _message_cases,
    {
        "Subtract each path's lowest previous cost, or the costs grow at every step.": (
            lambda p, small, large: _message(p, small, large) + p.amin(1, keepdim=True)
        ),
        "Your shift wraps round, making neighbours of the first and last disparities. Use slices, "
        "or pad with inf.": partial(_message, outside=None),
        "You pad with 0, which offers a free path from a disparity that does not exist. Pad with "
        "inf.": partial(_message, outside=0.0),
        "Your minimum runs over all the paths. Each has its own: `amin(dim=1, keepdim=True)`.": (
            partial(_message, lowest=torch.min)
        ),
        "You shift along the paths, dim=2. The neighbours are disparities, along dim=1.": partial(
            _message, dim=2
        ),
        f"{ONE_WAY} You lack d + 1.": partial(_message, shifts=(1,)),
        f"{ONE_WAY} You lack d - 1.": partial(_message, shifts=(-1,)),
        "A step overwrites the other ways to arrive, even when it costs more. Keep the smaller, "
        "with `torch.minimum`.": _always_step,
        "The small steps, from d - 1 and d + 1, are missing.": partial(_message, shifts=()),
        "No jump is ever taken. A jump starts from the path's cheapest disparity, not from d.": (
            lambda p, small, large: _message(p, small, torch.inf)
        ),
    },
    if_it_crashes="`min(dim=...)` returns values and indices. Take `.values`, or use `amin`.",
)


def _parabola_cases() -> list[Case]:
    centre, up, down = 0.2 + torch.rand(3, 2, 1, 4, 6)
    level = torch.full((4,), 2.0)
    slope = torch.tensor([0, 0.5, -1, 0.25])
    return [
        Case("costs that are lowest in the middle", (centre + up, centre, centre + down)),
        Case(
            "costs on a straight line",
            (level - slope, level, level + slope),
            "A line has no curvature and no lowest point. Return 0 there.",
        ),
        Case(
            "costs that are highest in the middle",
            (centre, centre + up + down, centre + up),
            "That is the top of a hill. Return 0 unless the curvature is above 0.",
        ),
    ]


PARABOLA_OFFSET = Exercise(
    parabola_offset,
    _parabola_cases,
    {
        "The sign is reversed. If `after` is cheaper than `before`, the offset is positive.": (
            lambda b, c, a: -parabola_offset(b, c, a)
        ),
        "It is twice too large. The lowest point of a t^2 + b t + c is at -b / (2 a).": (
            lambda b, c, a: 2 * parabola_offset(b, c, a)
        ),
        "It is half of what it should be. Both a and b have a factor of one half.": (
            lambda b, c, a: parabola_offset(b, c, a) / 2
        ),
        "`/ 2 * curvature` divides by 2 and then multiplies. Write `/ (2 * curvature)`.": (
            lambda b, c, a: (b - a) / 2 * (b - 2 * c + a)
        ),
        "`-b / 2 * a` divides by 2 and then multiplies by a. Write `-b / (2 * a)`.": (
            lambda b, c, a: (b - a) * (b - 2 * c + a) / 8
        ),
        "The curvature takes `centre` away twice: before - 2 * centre + after.": (
            lambda b, c, a: (b - a) / (2 * (b - c + a))
        ),
    },
    if_it_crashes="Python's `if` cannot choose for each pixel. Use `torch.where`.",
)

EXERCISES = [DEPTH_FROM_DISPARITY, RECTIFYING_ROTATION, COST_VOLUME, PATH_MESSAGE, PARABOLA_OFFSET]
