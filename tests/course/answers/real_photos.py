"""Answers as learners write them. Each wrong one comes with words that its feedback must have."""

import torch

from mdecourse.metrics import fit_line


def centred_log_error(prediction, truth):
    result = []
    for guess, true in zip(prediction, truth, strict=True):
        known, error = true > 0, torch.zeros_like(guess)
        if known.any():
            logs = guess[known].log() - true[known].log()
            error[known] = logs - logs.mean()
        result.append(error)
    return torch.stack(result)


def align_inverse(inverse, truth, max_depth=1000, fit=fit_line, clamp=True):
    a, b = fit(inverse[truth != 0], truth[truth != 0].reciprocal())
    fitted = a * inverse + b
    return torch.where((fitted > 1 / max_depth) | (not clamp), 1 / fitted, max_depth)


def scale_from_length(pixels, depths, K, length):
    points = K.inverse() @ torch.cat([pixels.T, torch.ones(1, 2)]) * depths
    return length / torch.dist(*points.T)


RIGHT = {
    "centred_log_error": centred_log_error,
    "nearest_patches": lambda q, x: ((x @ q.T) / x.norm(dim=1, keepdim=True)).max(0).indices,
    "align_inverse": align_inverse,
    "scale_from_length": scale_from_length,
}
WRONG = {
    "centred_log_error": [
        (lambda z, true: (z / true).log() - (z / true).log().mean(), "whole batch"),
        (lambda z, true: (e := (z / true).log()) - e.mean((1, 2, 3), keepdim=True), "holes"),
    ],
    "nearest_patches": [
        (lambda q, x: (q @ x.T).argmax(1), "length 1"),
        (lambda q, x: torch.cdist(q, x).argmin(1), "by distance"),
        (lambda q, x: torch.cosine_similarity(q[:, None], x[None], dim=2).argmax(1), "GB"),
    ],
    "align_inverse": [
        (lambda *given: 1 / align_inverse(*given), "still inverse"),
        (lambda *given: align_inverse(*given, clamp=False), "Clamp"),
    ],
    "scale_from_length": [
        (lambda *given: 1 / scale_from_length(*given), "upside down"),
        (lambda pixels, *rest: scale_from_length(pixels[:, [1, 0]], *rest), "swapped"),
    ],
}
