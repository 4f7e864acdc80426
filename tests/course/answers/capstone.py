"""Answers as learners write them. Each wrong one comes with words that its feedback must have."""

import torch


def flip_belief(depth, mirrored, floor):
    back = torch.flip(mirrored, [3])
    return (depth * back).sqrt().log(), (depth / back).log().square() + floor * floor


def update_belief(mean, variance, measured, noise):
    sureness = 1 / variance + 1 / noise
    return (mean / variance + measured / noise) / sureness, 1 / sureness


def voxel_means(points, values, side, cut=torch.floor):
    _, cube = cut(points / side).unique(dim=0, return_inverse=True)
    empty = torch.zeros(int(cube.max()) + 1, values.shape[1])
    where = cube[:, None].expand_as(values)
    return empty.scatter_reduce(0, where, values, "mean", include_self=False).flip(0)


def looping(points, values, side):
    cubes = (points / side).floor()
    return torch.stack([values[(cubes == one).all(1)].mean(0) for one in cubes.unique(dim=0)])


RIGHT = {
    "step_length": lambda steps, metres: (metres / steps)[steps != 0].quantile(0.5),
    "flip_belief": flip_belief,
    "update_belief": update_belief,
    "voxel_means": voxel_means,
}
WRONG = {
    "step_length": [
        (lambda steps, metres: (steps / metres).median(), "upside down"),
        (lambda steps, metres: (metres / steps).median(), "Leave out"),
    ],
    "flip_belief": [
        (lambda a, b, floor: flip_belief(a, b.flip(3), floor), "Mirror"),
        (lambda *given: flip_belief(*given)[0], "two tensors"),
    ],
    "update_belief": [
        (lambda m, v, x, r: ((m * r + x * v) / (v + r), v * r / (v + r)), "Infinity"),
        (lambda m, v, x, r: (update_belief(m, v, x, r)[0], v), "must shrink"),
    ],
    "voxel_means": [
        (lambda *given: voxel_means(*given, cut=torch.trunc), "towards 0"),
        (lambda *given: voxel_means(*given, cut=torch.round), "not round"),
        (looping, "loops"),
    ],
}
