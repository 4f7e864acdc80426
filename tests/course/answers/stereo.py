"""Answers to the exercises of lesson 03, as learners might write them."""

import torch
import torch.nn.functional as F


def depth_by_mask(disparity, focal, baseline):
    depth = torch.zeros_like(disparity)
    depth[disparity > 0] = focal * baseline / disparity[disparity > 0]
    return depth


def rotation_by_hand(right_centre):
    rotations = []
    for centre in right_centre:
        x = centre / centre.norm()
        y = torch.stack([-x[1], x[0], torch.tensor(0.0)]) / x[:2].norm()
        rotations.append(torch.stack([x, y, torch.cross(x, y, dim=0)]))
    return torch.stack(rotations)


def rotation_with_short_y(right_centre):
    x = right_centre / right_centre.norm(dim=1, keepdim=True)
    y = torch.stack([-x[:, 1], x[:, 0], 0 * x[:, 0]], 1)
    return torch.stack([x, y, torch.cross(x, y, dim=1)], 1)


def rotation_upside_down(right_centre):
    x = F.normalize(right_centre)
    y = F.normalize(torch.cross(x, torch.tensor([[0.0, 0, 1]]), dim=1))
    return torch.stack([x, y, torch.cross(x, y, dim=1)], 1)


def volume_by_padding(left, right, max_disparity, fill=1.0):
    slices = []
    for d in range(max_disparity + 1):
        overlap = left[..., d:] - right[..., : right.shape[-1] - d]
        slices.append(F.pad(overlap.abs().mean(1), (d, 0), value=fill))
    return torch.stack(slices, 1)


def volume_by_rolling(left, right, max_disparity):
    shifts = range(max_disparity + 1)
    return torch.stack([(left - torch.roll(right, d, 3)).abs().mean(1) for d in shifts], 1)


def volume_with_minus_zero(left, right, max_disparity):
    volume = torch.ones(len(left), max_disparity + 1, *left.shape[2:])
    for d in range(max_disparity + 1):
        volume[:, d, :, d:] = (left[..., d:] - right[..., :-d]).abs().mean(1)
    return volume


def message_by_padding(previous, small_penalty, large_penalty, fill=torch.inf):
    lowest = previous.min(dim=1, keepdim=True).values
    padded = F.pad(previous, (0, 0, 1, 1), value=fill)
    step = torch.minimum(padded[:, :-2], padded[:, 2:]) + small_penalty
    return torch.minimum(torch.minimum(previous, step), lowest + large_penalty) - lowest


def message_by_rolling(previous, small_penalty, large_penalty):
    costs = previous - previous.amin(1, keepdim=True)
    step = torch.minimum(costs.roll(1, 1), costs.roll(-1, 1)) + small_penalty
    return torch.minimum(costs, step).clamp(max=large_penalty)


def offset_from_coefficients(before, centre, after):
    a, b = (before + after) / 2 - centre, (after - before) / 2
    return torch.where(a > 0, -b / (2 * a), 0.0)


RIGHT = {
    "depth_from_disparity": depth_by_mask,
    "rectifying_rotation": rotation_by_hand,
    "cost_volume": volume_by_padding,
    "path_message": message_by_padding,
    "parabola_offset": offset_from_coefficients,
}

WRONG = {
    "depth_from_disparity": [
        (lambda d, f, b: f * b / d, "means no match"),
        (lambda d, f, b: f * b / (d + 1e-8), "means no match"),
        (lambda d, f, b: d / f / b, "inverse depth"),
        (lambda d, f, b: (d > 0) * (b * f / d), "too late"),
        (lambda d, f, b: torch.where(d != 0, f * b / d, 0), "behind the cameras"),
        (lambda d, f, b: (d > 0) * f * b / d.clamp(min=1), "Do not clamp"),
    ],
    "rectifying_rotation": [
        (lambda centre: rotation_by_hand(centre).transpose(1, 2), "the columns"),
        (rotation_with_short_y, "too short"),
        (rotation_upside_down, "points up"),
    ],
    "cost_volume": [
        (lambda left, right, most: volume_by_padding(left, right, most, 0), "perfect match"),
        (lambda left, right, most: volume_by_padding(left, right, most)[:, :-1], "last disparity"),
        (volume_by_rolling, "wraps round"),
        (volume_with_minus_zero, "stops with an error"),
    ],
    "path_message": [
        (lambda p, small, large: message_by_padding(p, small, large, 0), "pad with 0"),
        (lambda p, small, large: message_by_padding(p, small, float(large)), "may be a tensor"),
        (message_by_rolling, "wraps round"),
    ],
    "parabola_offset": [
        (lambda b, c, a: (b - a) / (2 * (a + b - 2 * c)), "no curvature"),
        (lambda b, c, a: (a - b) / (2 * a + 2 * b - 4 * c), "sign is reversed"),
        (lambda b, c, a: (b - a) / (a + b - 2 * c), "twice too large"),
        (lambda b, c, a: ((b - a) / (2 * (a + b - 2 * c))).nan_to_num(0, 0, 0), "top of a hill"),
    ],
}
