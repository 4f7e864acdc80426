"""Answers as learners write them. Each wrong one comes with words that its feedback must have."""

import torch
import torch.nn.functional as F


def invert_pose(b_from_a, rotate=True, sign=-1):
    rotation, t = b_from_a[:, :3, :3].transpose(1, 2), b_from_a[:, :3, 3]
    inverse = torch.eye(4).repeat(len(b_from_a), 1, 1)
    inverse[:, :3, :3] = rotation
    inverse[:, :3, 3] = sign * (torch.einsum("bij,bj->bi", rotation, t) if rotate else t)
    return inverse


def explainability_loss(errors, masks, price):
    return (errors * masks).mean() + price * F.binary_cross_entropy(masks, torch.ones_like(masks))


def best(errors):
    return errors.sort(dim=1).values[:, :1]


def smoothness(inverse_depth, image, normalise=True, sign=-1):
    d = (
        inverse_depth / (inverse_depth.mean(2, True).mean(3, True) + 1e-7)
        if normalise
        else inverse_depth
    )
    total = 0
    for depth, picture in [(d, image), (d.mT, image.mT)]:
        edges = (picture[..., 1:] - picture[..., :-1]).abs().sum(1, keepdim=True) / 3
        total += ((depth[..., 1:] - depth[..., :-1]).abs() * torch.exp(sign * edges)).mean()
    return total


RIGHT = {
    "invert_pose": invert_pose,
    "explainability_loss": explainability_loss,
    "minimum_reprojection": best,
    "auto_mask": lambda warped, unwarped: best(unwarped) - best(warped) > 0,
    "edge_aware_smoothness": smoothness,
}
WRONG = {
    "invert_pose": [
        (lambda pose: invert_pose(pose, rotate=False), "t gets rotated too"),
        (lambda pose: invert_pose(pose, sign=1), "wrong sign"),
        (lambda pose: -pose[:, :3, :3].mT @ pose[:, :3, 3], "(B, 3, 1) column"),
        (lambda pose: pose.transpose(1, 2), "not a whole pose"),
        (lambda pose: torch.linalg.inv(pose).squeeze(), "on a batch of one"),
    ],
    "explainability_loss": [
        (lambda e, m, price: (e * m).mean() + price * m.log().mean(), "rewards giving up"),
        (lambda e, m, price: torch.mean(e * m), "no price for giving up"),
    ],
    "minimum_reprojection": [
        (lambda errors: errors.min(dim=1, keepdim=True), "take `.values`"),
        (lambda errors: errors.min(dim=1).values, "keepdim"),
        (lambda errors: errors.sum(1, True) / errors.shape[1], "This is the mean"),
        (lambda errors: torch.minimum(errors[:, :1], errors[:, 1:2]), "three sources"),
    ],
    "auto_mask": [
        (lambda warped, unwarped: best(warped) <= best(unwarped), "strict <"),
        (lambda warped, unwarped: best(warped) > best(unwarped), "inverted"),
        (
            lambda warped, unwarped: (best(warped) < best(unwarped)).float(),
            "torch.bool is expected",
        ),
    ],
    "edge_aware_smoothness": [
        (lambda d, image: smoothness(d, image, normalise=False), "pushing the whole scene"),
        (lambda d, image: smoothness(d, image, sign=1), "exponent is negative"),
        (lambda d, image: smoothness(d / d.mean(), image, normalise=False), "whole batch"),
    ],
}
