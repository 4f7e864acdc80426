"""The seven error measures of Eigen, Puhrsch and Fergus (2014)."""

import torch
from torch import Tensor


def depth_errors(prediction: Tensor, truth: Tensor) -> dict[str, float]:
    """Compare the N valid pixels (N,) of one image, both positive and in metres."""
    difference = prediction - truth
    ratio = torch.maximum(prediction / truth, truth / prediction)
    errors = {
        "abs_rel": (difference.abs() / truth).mean(),
        "sq_rel": (difference.square() / truth).mean(),
        "rmse": difference.square().mean().sqrt(),
        "rmse_log": ratio.log().square().mean().sqrt(),
        **{f"delta{k}": (ratio < 1.25**k).to(ratio.dtype).mean() for k in (1, 2, 3)},
    }
    return {name: error.item() for name, error in errors.items()}
