"""The checks of lesson 14."""

import torch
import torch.nn.functional as F
from torch import Tensor

from mdecourse.comparison.costs import convolution_cost
from mdecourse.course.exercise import Case, Exercise, Function
from mdecourse.losses import distillation_loss, log_l1
from mdecourse.nets.attention import channel_attention
from mdecourse.nets.mobile import depthwise_filter

CONVOLUTION_COST = Exercise(
    convolution_cost,
    lambda: [
        Case("an ordinary 3 x 3 layer", (6, 10, 3, 1, 7)),
        Case("a depthwise 5 x 5 layer", (8, 8, 5, 8, 11)),
        Case("a 1 x 1 layer in two groups", (4, 6, 1, 2, 5)),
    ],
    {
        "The kernel is square, so it has kernel * kernel taps.": (
            lambda i, o, k, g, p: convolution_cost(i, o, k, g, p) // k
        ),
        "The groups are ignored. Each output reads inputs / groups channels.": (
            lambda i, o, k, g, p: convolution_cost(i, o, k, 1, p)
        ),
        "You divide by the groups twice. Every output channel is still computed.": (
            lambda i, o, k, g, p: convolution_cost(i, o, k, g, p) // g
        ),
        "That is the number of weights. Each is used once at every pixel.": (
            lambda i, o, k, g, p: convolution_cost(i, o, k, g, 1)
        ),
        "A multiplication and its addition count as one.": lambda i, o, k, g, p: convolution_cost(
            i, o, k, g, 2 * p
        ),
    },
    observe=lambda function, *arguments: torch.tensor(float(function(*arguments))),
)


def _filter_cases() -> list[Case]:
    maps = torch.randn(2, 4, 9, 12)
    return [
        Case("3 x 3 kernels", (maps, torch.randn(4, 3, 3), 1)),
        Case("a dilation of 2", (maps, torch.randn(4, 3, 3), 2)),
        Case("5 x 5 kernels, dilated", (maps, torch.randn(4, 5, 5), 2)),
    ]


def _padded_by(padding: Function) -> Function:
    def filtered(maps: Tensor, kernels: Tensor, gap: int) -> Tensor:
        reach = padding(kernels.shape[-1], gap)
        return F.conv2d(maps, kernels[:, None], None, 1, reach, gap, len(kernels))

    return filtered


DEPTHWISE_FILTER = Exercise(
    depthwise_filter,
    _filter_cases,
    {
        "The dilation is ignored.": lambda maps, kernels, _: depthwise_filter(maps, kernels, 1),
        "The map shrinks. Pad it by as far as the kernel reaches.": _padded_by(lambda k, gap: 0),
        "A dilated kernel reaches farther, so the padding grows with the dilation.": (
            _padded_by(lambda k, gap: k // 2)
        ),
        "The padding suits only 3 x 3 kernels. It grows with k // 2.": _padded_by(lambda k, g: g),
        "The padding is too wide. Bracket it: dilation * (k // 2).": (
            _padded_by(lambda k, gap: gap * k // 2)
        ),
        "The channels are summed. With groups=C, each keeps to itself.": (
            lambda maps, kernels, gap: depthwise_filter(maps, kernels, gap).sum(1, keepdim=True)
        ),
    },
    trained=(0, 1),
    if_it_crashes="`F.conv2d` needs both groups=C and weights of the shape (C, 1, k, k).",
)


def _channels(unit: Function = lambda x: F.normalize(x, dim=-1), dim: int = -1) -> Function:
    return lambda q, k, v, sharpness: (unit(q) @ unit(k).mT * sharpness).softmax(dim) @ v


CHANNEL_ATTENTION = Exercise(
    channel_attention,
    lambda: [
        Case(
            "2 heads of 4 channels, 15 pixels",
            (*torch.randn(3, 3, 2, 4, 15), 1 + 4 * torch.rand(2, 1, 1)),
        )
    ],
    {
        "These are dot products. Scale each channel to unit length first.": _channels(lambda x: x),
        "You normalise each pixel. Normalise each channel, over the pixels: dim=-1.": (
            _channels(lambda x: F.normalize(x, dim=-2))
        ),
        "You normalise over the heads, which is the default of `F.normalize`. Say dim=-1.": (
            _channels(F.normalize)
        ),
        "The softmax runs over the query channels. It should run over the keys'.": (
            _channels(dim=-2)
        ),
        "Only the queries and keys get unit length. Leave the values as they are.": (
            lambda q, k, v, s: channel_attention(q, k, F.normalize(v, dim=-1), s)
        ),
        "The sharpness is left out.": lambda q, k, v, s: channel_attention(q, k, v, s / s),
        "Multiply by the sharpness; do not divide.": (
            lambda query, key, value, sharpness: channel_attention(query, key, value, 1 / sharpness)
        ),
        "Cosines are small already. Do not divide them by a root.": (
            lambda q, k, v, sharpness: channel_attention(q, k, v, sharpness / 4**0.5)
        ),
    },
    trained=(0, 1, 2, 3),
    if_it_crashes="The scores are (B, heads, D, D): query @ key.mT.",
)


def _lesson_cases() -> list[Case]:
    student, teacher, truth = 2 + 30 * torch.rand(3, 2, 1, 6, 9)
    holed = truth * (student > 12)
    hint = "Fill the holes with the teacher's depth *before* the logarithm."
    return [
        Case("truth everywhere", (student, teacher, truth, 0.3)),
        Case("truth with holes", (student, teacher, holed, 0.3), hint),
        Case("no labels at all", (student, teacher, 0 * truth, 0.0), hint),
    ]


DISTILLATION_LOSS = Exercise(
    distillation_loss,
    _lesson_cases,
    {
        "The weights are swapped. `labels` is the truth's.": (
            lambda student, teacher, truth, w: distillation_loss(student, teacher, truth, 1 - w)
        ),
        "You mix depths in metres. Mix their logarithms.": (
            lambda s, teacher, truth, w: log_l1(s, teacher.lerp(truth.where(truth > 0, teacher), w))
        ),
        "You mix two losses. Mix the two targets, and take one error.": (
            lambda s, teacher, truth, w: (1 - w) * log_l1(s, teacher) + w * log_l1(s, truth)
        ),
        "The teacher would learn too. Use `teacher.detach()` in its place.": (
            lambda s, teacher, truth, w: log_l1(
                s, teacher ** (1 - w) * truth.where(truth > 0, teacher) ** w
            )
        ),
        "The holes are left out. The teacher has an answer there too.": (
            lambda s, teacher, truth, w: log_l1(s, teacher ** (1 - w) * truth**w)
        ),
    },
    trained=(0, 1),  # The teacher's gradient must be 0.
)

EXERCISES = [CONVOLUTION_COST, DEPTHWISE_FILTER, CHANNEL_ATTENTION, DISTILLATION_LOSS]
