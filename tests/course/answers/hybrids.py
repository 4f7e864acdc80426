"""Answers as learners write them. Each wrong one comes with words that its feedback must have."""

import torch
import torch.nn.functional as F


def blend(local, distant, judge, sign=1):
    share = torch.sigmoid(sign * judge(torch.cat((local, distant), 1)))
    return distant + share * (local - distant)


def read_points(values, points, weights, corners=False):
    samples = F.grid_sample(values, points * 2 - 1, align_corners=corners)
    return torch.einsum("bcnp,bnp->bcn", samples, weights)


def box_points(centres, box_logits, point_logits, back=0.5):
    size = torch.sigmoid(box_logits).clip(0.3, 0.7).unsqueeze(2)
    corner = centres.unsqueeze(2) - back * size
    return (corner + torch.sigmoid(point_logits) * size).clip(0, 1)


RIGHT = {"blend": blend, "read_points": read_points, "box_points": box_points}
WRONG = {
    "blend": [
        (lambda *given: blend(*given, sign=-1), "swapped"),
        (lambda a, b, judge: b + judge(torch.cat([a, b], 1)) * (a - b), "sigmoid"),
    ],
    "read_points": [
        (lambda *given: read_points(*given, corners=True), "align_corners"),
        (lambda values, points, w: read_points(values, (points + 1) / 2, w), "from -1 to 1"),
    ],
    "box_points": [
        (lambda *given: box_points(*given, back=0), "box's corner"),
        (
            lambda c, b, p: c[:, :, None] + (p.sigmoid() - 0.5) * b.sigmoid()[:, :, None],
            "not clamped",
        ),
    ],
}
