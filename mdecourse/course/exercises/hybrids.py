"""The checks of lesson 13."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from mdecourse.course.exercise import Case, Exercise, Function
from mdecourse.nets.hybrids.deformable import box_points, read_points
from mdecourse.nets.hybrids.pctdepth import blend


def _blend_cases() -> list[Case]:
    weights = torch.randn(4, 8, 1, 1)
    local, distant = torch.randn(2, 2, 4, 5, 6)
    return [Case("two random maps", (local, distant, lambda x: F.conv2d(x, weights.to(x))))]


def _blended(mix: Function) -> Function:
    return lambda a, b, judge: mix(judge(torch.cat([a, b], 1)), a, b)


BLEND = Exercise(
    blend,
    _blend_cases,
    {
        "The shares are swapped. The sigmoid is the share of `local`.": (
            _blended(lambda logits, a, b: torch.lerp(a, b, logits.sigmoid()))
        ),
        "The logits are used as shares. Take their sigmoid.": (
            _blended(lambda logits, a, b: torch.lerp(b, a, logits))
        ),
        "A softmax makes the channels compete. Each has its own sigmoid.": (
            _blended(lambda logits, a, b: torch.lerp(b, a, logits.softmax(1)))
        ),
        "`distant` is added whole. It should get what `local` leaves: 1 - share.": (
            _blended(lambda logits, a, b: logits.sigmoid() * a + b)
        ),
        "The judge expects `local` first.": (
            lambda a, b, judge: blend(a, b, lambda _: judge(torch.cat([b, a], 1)))
        ),
    },
    trained=(0, 1),
    if_it_crashes="Join the two maps along the channels, dim=1, and call `judge` on the result.",
)


def _reading_cases() -> list[Case]:
    values, points, weights = torch.randn(2, 3, 6, 9), torch.rand(2, 5, 4, 2), torch.rand(2, 5, 4)
    return [
        Case("points inside the map", (values, 0.1 + 0.8 * points, weights)),
        Case("points beyond it", (values, 3 * points - 1, weights), "Leave the padding at zeros."),
    ]


def _read(grid: Function = lambda points: 2 * points - 1, **settings: Any) -> Function:
    def read(values: Tensor, points: Tensor, weights: Tensor) -> Tensor:
        samples = F.grid_sample(values, grid(points), **{"align_corners": False, **settings})
        return (samples * weights[:, None]).sum(3)

    return read


READ_POINTS = Exercise(
    read_points,
    _reading_cases,
    {
        "`grid_sample` counts from -1 to 1, and the points from 0 to 1.": _read(lambda p: p),
        "The points are shifted but not stretched. The grid runs from -1 to 1.": (
            _read(lambda points: points - 0.5)
        ),
        "x and y are swapped. `grid_sample` takes x first, as the points are.": (
            _read(lambda points: 2 * points.flip(-1) - 1)
        ),
        "0 and 1 are the map's corners, not the middles of its corner pixels, so "
        "align_corners=False.": _read(align_corners=True),
        "You average over the points. The weights are shares already, so add.": (
            lambda values, points, weights: read_points(values, points, weights / 4)
        ),
        "The weights are left out.": lambda v, p, w: read_points(v, p, torch.ones_like(w)),
        "Use the weights as they are: the caller has taken their softmax.": (
            lambda values, points, weights: read_points(values, points, weights.softmax(-1))
        ),
    },
    trained=(0, 1, 2),
    if_it_crashes="`grid_sample` gives (B, C, N, P), so the weights need a dimension for C.",
)


def _box_cases() -> list[Case]:
    centres, points = 0.4 + 0.2 * torch.rand(2, 5, 2), torch.randn(2, 5, 4, 2)
    boxes, corner = 2 * torch.randn(2, 5, 2), "Clamp the points to between 0 and 1."
    return [
        Case("boxes in the middle of the map", (centres, boxes, points)),
        Case("boxes at its corners", (centres.round(), boxes, points), corner),
    ]


def _boxed(size: Function, place: Function = lambda share: share - 0.5) -> Function:
    def points(centres: Tensor, boxes: Tensor, inside: Tensor) -> Tensor:
        return (centres[:, :, None] + place(inside.sigmoid()) * size(boxes)[:, :, None]).clamp(0, 1)

    return points


def _clamped(logits: Tensor) -> Tensor:
    return logits.sigmoid().clamp(0.3, 0.7)


BOX_POINTS = Exercise(
    box_points,
    _box_cases,
    {
        "The box's size is not clamped to between 0.3 and 0.7.": _boxed(torch.sigmoid),
        "Take the sigmoid first, and then clamp.": _boxed(lambda x: x.clamp(0.3, 0.7).sigmoid()),
        "The size is stretched to fit between 0.3 and 0.7. Clamp it instead.": (
            _boxed(lambda logits: 0.3 + 0.4 * logits.sigmoid())
        ),
        "The query is at the box's corner. A share of 0.5 should land on the query.": (
            _boxed(_clamped, lambda share: share)
        ),
        "The box is twice too large. Its size is the whole width, not half of it.": (
            _boxed(_clamped, lambda share: 2 * share - 1)
        ),
    },
    trained=(1, 2),
    if_it_crashes="Centres and sizes are (B, N, 2). Give them a dimension for P: [:, :, None].",
)

EXERCISES = [BLEND, READ_POINTS, BOX_POINTS]
