"""A network's depth for each keyframe as a belief, and that belief after the depth filter."""

from collections.abc import Callable

import torch
from torch import Tensor
from tqdm import tqdm

from mdecourse.classic import slam
from mdecourse.model import Model

FLOOR = 0.15  # The least doubt about a network's log depth.
Belief = tuple[Tensor, Tensor]  # The mean and variance of log depth, each (N, 1, h, w).


def predict_beliefs(
    model: Model, shot: slam.Shot, believe: Callable[..., Belief] = slam.flip_belief
) -> Belief:
    """What the network makes of each keyframe, in a unit of that picture's own."""
    beliefs = []
    for picture in tqdm(shot.pictures, "predicting", delay=10):
        depth, mirrored = model.predict(torch.stack([picture, picture.flip(-1)]) / 255).depth.split(
            1
        )
        mirrored = mirrored * (depth / mirrored.flip(-1)).median()  # Scale is no part of the doubt.
        beliefs.append(believe(depth, mirrored, FLOOR))
    means, variances = zip(*beliefs, strict=True)
    return torch.cat(means), torch.cat(variances)


def filter_beliefs(
    shot: slam.Shot,
    path: slam.Path,
    seeds: Belief,
    update: Callable[..., Belief] = slam.update_belief,
) -> Belief:
    """Bring each keyframe's belief to the path's unit, and narrow it by four keyframes around."""
    means, variances = seeds[0] + path.scales.log().view(-1, 1, 1, 1), seeds[1].clone()
    for index, picture in enumerate(tqdm(shot.pictures, "filtering", delay=10)):
        others = [index + k for k in (-1, 1, -2, 2) if 0 <= index + k < len(means)]
        means[index, None], variances[index, None] = slam.filter_depth(
            picture[None] / 255,
            torch.stack([shot.pictures[other] for other in others]) / 255,
            path.source_from_target(others, index),
            path.K[None],
            (means[index, None], variances[index, None]),
            update,
        )
    return means, variances
