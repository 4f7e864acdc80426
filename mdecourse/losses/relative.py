"""Losses for depth that is wanted only up to scale."""

import math
from collections.abc import Callable

from torch import Tensor

from mdecourse.losses.structure import gradient_matching, masked_mean


def centred_log_error(prediction: Tensor, truth: Tensor) -> Tensor:
    """The error of log depth that is left once each picture has been given its best scale.

    Args:
        prediction: (B, 1, H, W), positive.
        truth: (B, 1, H, W); 0 where unknown. A picture may have no known pixel.

    Returns:
        (B, 1, H, W): ln(prediction / truth), less its mean over that picture's known pixels. It is
        0 at the unknown ones.
    """
    known = truth > 0
    error = (prediction / truth.where(known, prediction)).log()
    mean = error.sum((1, 2, 3), keepdim=True) / known.sum((1, 2, 3), keepdim=True).clamp(min=1)
    return (error - mean) * known


def shape_loss(
    prediction: Tensor,
    truth: Tensor,
    centred: Callable[[Tensor, Tensor], Tensor] = centred_log_error,
) -> Tensor:
    """The L1 error of log depth (B, 1, H, W) at each picture's best scale, and of its slopes.

    Slopes are compared over 2, 4 and 8 pixels. They keep planes flat and outlines sharp.
    """
    error, known = centred(prediction, truth), truth > 0
    slopes = [gradient_matching(error[..., ::n, ::n], known[..., ::n, ::n], 1) for n in (2, 4, 8)]
    return masked_mean(error.abs(), known) + sum(slopes) / 2


def sky_loss(prediction: Tensor, truth: Tensor) -> Tensor:
    """Push the sky, where `truth` is 0, to twice the picture's farthest true depth or beyond."""
    known = truth > 0
    fitted = prediction.log() - centred_log_error(prediction, truth)  # The truth, at our scale.
    farthest = fitted.detach().masked_fill(~known, -99).amax((2, 3), keepdim=True)
    return masked_mean((farthest + math.log(2) - prediction.log()).clamp(min=0), ~known)
