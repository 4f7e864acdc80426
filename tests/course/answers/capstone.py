"""Answers as learners write them. Each wrong one comes with words that its feedback must have."""

import torch


def flip_belief(depth, mirrored, floor):
    back = torch.flip(mirrored, [3])
    return (depth * back).sqrt().log(), (depth / back).log().square() + floor * floor


def update_belief(mean, variance, measured, noise):
    sureness = 1 / variance + 1 / noise
    return (mean / variance + measured / noise) / sureness, 1 / sureness


def voxel_means(points, values, side, cut=torch.floor):
    cubes = {}
    for cube, value in zip(cut(points / side).tolist(), values, strict=True):
        cubes.setdefault(tuple(cube), []).append(value)
    return torch.stack([torch.stack(rows).mean(0) for rows in cubes.values()])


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
    ],
}
