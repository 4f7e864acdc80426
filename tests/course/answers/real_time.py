"""Answers as learners write them. Each wrong one comes with words that its feedback must have."""

import torch
import torch.nn.functional as F


def depthwise_filter(maps, kernels, dilation, padding="same"):
    each = [
        F.conv2d(maps[:, c, None], kernel[None, None], padding=padding, dilation=dilation)
        for c, kernel in enumerate(kernels)
    ]
    return torch.cat(each, 1)


def channel_attention(query, key, value, sharpness):
    cosines = F.cosine_similarity(query[..., None, :], key[..., None, :, :], dim=-1)
    return torch.softmax(sharpness * cosines, -1) @ value


def distillation_loss(student, teacher, truth, labels):
    target = torch.where(truth > 0, teacher ** (1 - labels) * truth**labels, teacher)
    return (student / target.detach()).log().abs().mean()


RIGHT = {
    "convolution_cost": lambda i, o, k, groups, pixels: i * o * k * k * pixels / groups,
    "depthwise_filter": depthwise_filter,
    "channel_attention": channel_attention,
    "distillation_loss": distillation_loss,
}
WRONG = {
    "convolution_cost": [
        (lambda i, o, k, g, pixels: i * o * k * k * pixels, "groups are ignored"),
        (lambda i, o, k, g, pixels: i * o * k * k // g, "number of weights"),
    ],
    "depthwise_filter": [
        (lambda maps, k, gap: depthwise_filter(maps, k, gap, k.shape[1] // 2), "reaches farther"),
        (lambda maps, k, gap: depthwise_filter(maps, k, 1), "ignored"),
    ],
    "channel_attention": [
        (lambda q, k, v, s: (q @ k.mT * s).softmax(-1) @ v, "unit length"),
        (lambda q, k, v, s: channel_attention(q, k, v, torch.ones_like(s)), "left out"),
    ],
    "distillation_loss": [
        (lambda s, teacher, truth, w: distillation_loss(s, teacher, truth, 1 - w), "swapped"),
        (lambda s, t, truth, w: (s.log() - t.log().lerp(truth.log(), w)).abs().mean(), "before"),
    ],
}
