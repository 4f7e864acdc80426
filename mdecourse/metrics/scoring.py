"""From predicted and true maps to a score that says how it was made."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from mdecourse.errors import UserError, choose
from mdecourse.geometry import Prediction
from mdecourse.metrics.alignment import ALIGNMENT_FOR, align_inverse, align_median
from mdecourse.metrics.errors import depth_errors
from mdecourse.metrics.protocols import PROTOCOLS

LABELS = {
    "abs_rel": "Abs Rel",
    "sq_rel": "Sq Rel",
    "rmse": "RMSE",
    "rmse_log": "RMSE log",
    "delta1": "d1",
    "delta2": "d2",
    "delta3": "d3",
}
# Each takes predicted *inverse* depth and true depth, and returns depth.
ALIGNMENTS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "none": lambda inverse, truth: 1 / inverse,
    "median": lambda inverse, truth: align_median(1 / inverse, truth),
    "inverse-scale-shift": align_inverse,
}


class Score(dict[str, Any]):
    """The seven errors, and the facts that are needed to compare them with others."""

    def __repr__(self) -> str:
        errors = "  ".join(f"{label} {self[key]:.3f}" for key, label in LABELS.items())
        facts = [
            f"{key.replace('_', ' ')}: {('no', 'yes')[value] if isinstance(value, bool) else value}"
            for key, value in self.items()
            if key not in LABELS
        ]
        return f"{errors}\n{'; '.join(facts)}"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))


def score(
    prediction: Prediction | Tensor,
    truth: Tensor,
    protocol: str = "kitti-eigen",
    align: str | None = None,
    split: str = "unnamed",
) -> Score:
    """Score each image on its own, and average.

    Args:
        prediction: (B, 1, h, w), or one map (1, h, w) or (h, w), of any size. A bare tensor or
            array is taken as depth up to scale.
        truth: As many maps, in metres; 0 where unknown.
        protocol: A key of `PROTOCOLS`.
        align: "none", "median" or "inverse-scale-shift". By default, what the kind calls for.
        split: The name of these images, to be recorded in the score.
    """
    if not isinstance(prediction, Prediction):
        prediction = Prediction(prediction, "relative")
    rules = choose(PROTOCOLS, protocol, "protocol")
    align = align or ALIGNMENT_FOR[prediction.kind]
    fit = choose(ALIGNMENTS, align, "alignment")
    inverses, truths = _inverse_depth(prediction, align), _as_maps(truth, "truth")
    if len(inverses) != len(truths):
        raise UserError(f"There are {len(inverses)} predictions for {len(truths)} true maps.")

    scores = []
    for inverse, true in zip(inverses, truths, strict=True):
        valid = rules.mask(true)
        if not valid.any():
            raise UserError(
                f"No true depth lies between {rules.min_depth} and {rules.max_depth} inside the "
                f"crop of protocol {protocol}. Is the truth in metres?"
            )
        # The field interpolates inverse depth, which is exact on planes.
        inverse = F.interpolate(inverse[None], true.shape[-2:], mode="bilinear")[0]
        depth = fit(inverse[valid], true[valid]).clamp(rules.min_depth, rules.max_depth)
        facts = {"protocol": protocol, "alignment": align, "split": split, "images": 1}
        scores.append(Score(depth_errors(depth, true[valid]), **facts))
    return average(scores)


def average(scores: Sequence[Score]) -> Score:
    """Join scores of different images, giving each image the same weight."""
    for fact in ("protocol", "alignment"):
        if len({one[fact] for one in scores}) != 1:
            raise UserError(f"Scores can be averaged only if they share one {fact}.")
    images = sum(one["images"] for one in scores)
    means = {key: sum(one[key] * one["images"] for one in scores) / images for key in LABELS}
    return Score(scores[0], **means, images=images)


def _inverse_depth(prediction: Prediction, align: str) -> Tensor:
    values = _as_maps(prediction.values, "prediction")
    if values.isnan().any():
        raise UserError("The prediction contains NaN, so it cannot be scored.")
    if prediction.kind == "affine-inverse":
        if align != ALIGNMENT_FOR["affine-inverse"] or values.isinf().any():
            raise UserError(
                "An affine-inverse prediction must be finite, and needs its shift fitted."
            )
        return values
    if (values < 0).any():
        raise UserError("The prediction has negative depths. Is it log depth or inverse depth?")
    # Zero and infinite depths are scored as the nearest and farthest that the protocol allows.
    return 1 / values.clamp(1e-12, 1e12)


def _as_maps(maps: Tensor, what: str) -> Tensor:
    maps = torch.as_tensor(maps).detach().cpu().double()
    if not 2 <= maps.ndim <= 4 or (maps.ndim > 2 and maps.shape[-3] != 1) or not maps.numel():
        raise UserError(f"The {what} must be (B, 1, H, W) or one map; got {tuple(maps.shape)}.")
    return maps.reshape(-1, 1, *maps.shape[-2:])
