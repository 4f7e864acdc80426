"""The checks of lesson 07."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mdecourse.course.exercise import Case, Exercise, Feedback, Function
from mdecourse.losses import berhu, l1, log_l1, scale_invariant
from mdecourse.nets import merge_skip
from mdecourse.training import bare_loop

HOLES = "Pixels whose truth is 0 are unknown. Leave them out of the sum and of the count."
ALL_PIXELS = "You divide by the number of all pixels. Count only the known ones."


def _depth_cases(*extra: Any) -> list[Case]:
    prediction, truth = (1 + 100 * torch.rand(3, 1, 6, 8) for _ in range(2))
    prediction = prediction * torch.tensor([0.5, 1, 3]).view(3, 1, 1, 1)
    holes = truth * (torch.rand_like(truth) < torch.tensor([0.9, 0.6, 0.3]).view(3, 1, 1, 1))
    one_empty = holes * torch.tensor([1, 0, 1]).view(3, 1, 1, 1)
    empty = "With no known pixel there is nothing to average: divide by a count of at least 1."
    return [
        Case("random depths", (prediction, truth, *extra)),
        Case("truth with holes", (prediction, holes, *extra), HOLES),
        Case("a batch with one wholly unknown image", (prediction, one_empty, *extra), empty),
        Case("truth with no known pixel", (prediction, 0 * truth, *extra), empty),
        Case(
            "a perfect prediction",
            (truth, truth, *extra),
            "Every error is 0 here. Does anything divide by one, or by a threshold? Clamp that.",
        ),
    ]


def _log_error(prediction: Tensor, truth: Tensor) -> Tensor:
    return (prediction / truth).log()[truth > 0]


def _per_image(loss: Function) -> Function:
    return lambda prediction, truth, *more: torch.stack(
        [loss(p[None], t[None], *more) for p, t in zip(prediction, truth, strict=True)]
    ).mean()


LOG_L1 = Exercise(
    log_l1,
    _depth_cases,
    {
        "This is the error in metres. Take the logarithm of both depths first.": l1,
        "Errors of opposite sign cancel in your mean. Take each one's absolute value first.": (
            lambda p, t: _log_error(p, t).mean()
        ),
        "This is the base-10 logarithm. Use the natural one, `.log()`.": (
            lambda p, t: (p / t).log10().abs().mean()
        ),
        "This is the sum. Divide it by the number of known pixels.": (
            lambda p, t: _log_error(p, t).abs().sum()
        ),
        "ln 0 is -inf, and 0 times inf is NaN, so masking afterwards is too late. Select the known "
        "pixels before the logarithm.": (
            lambda p, t: ((p / t).log().abs() * (t > 0)).sum() / (t > 0).sum()
        ),
        ALL_PIXELS: lambda p, t: _log_error(p, t).abs().sum() / t.numel(),
        "You average each image and then the images. Here, pool the known pixels of the whole "
        "batch.": _per_image(log_l1),
    },
    trained=(0,),
)

SCALE_INVARIANT = Exercise(
    scale_invariant,
    lambda: [*_depth_cases(0.5), Case("forgive = 0.85", (*_depth_cases()[0].arguments, 0.85))],
    {
        "Your means run over the whole batch, so one image that is too near excuses another that "
        "is too far. Each image has its own scale: take the means per image.": (
            lambda p, t, f: scale_invariant(p.view(1, -1), t.view(1, -1), f)
        ),
        "The second term is the square of the mean, not the mean of the squares.": (
            lambda p, t, f: (1 - f) * scale_invariant(p, t, 0)
        ),
        "The second term is subtracted: it is the part of the error that is forgiven.": (
            lambda p, t, f: scale_invariant(p, t, -f)
        ),
        "You take a square root, as later papers do. Eigen's loss has none.": _per_image(
            lambda p, t, f: scale_invariant(p, t, f).sqrt()
        ),
        "You leave an image with no known pixel out of the mean. It counts, with a loss of 0.": (
            lambda p, t, f: scale_invariant(p, t, f) * len(t) / t.flatten(1).any(1).sum()
        ),
        "`var` divides by n - 1, and this loss by n. Give it `correction=0`.": _per_image(
            lambda p, t, f: _log_error(p, t).var() + (1 - f) * _log_error(p, t).mean() ** 2
        ),
        "Use the argument `forgive`, not a fixed 0.5.": lambda p, t, f: scale_invariant(p, t, 0.5),
        ALL_PIXELS: lambda p, t, f: scale_invariant(p, t.where(t > 0, p), f),
    },
    trained=(0,),
)


def _berhu(
    prediction: Tensor,
    truth: Tensor,
    above: Function = lambda e, c: (e**2 + c**2) / (2 * c),
    below: Function = lambda e, c: e,
    threshold: Function = lambda known, every: 0.2 * known.max().detach(),
) -> Tensor:
    every = (prediction - truth).abs()
    error = every[truth > 0]
    if not len(error):
        return error.sum()
    c = threshold(error, every)
    return torch.where(error <= c, below(error, c), above(error, c)).mean()


def _berhu_cases() -> list[Case]:
    cases = _depth_cases()
    prediction, truth = (maps.clone() for maps in cases[1].arguments)
    prediction[truth == 0] = 5000
    return [*cases, Case("wild predictions in the holes", (prediction, truth), HOLES)]


BERHU = Exercise(
    berhu,
    _berhu_cases,
    {
        "Your branches are swapped. The reverse Huber loss is |e| for small errors and quadratic "
        "for large ones.": partial(
            _berhu, above=lambda e, c: e, below=lambda e, c: (e**2 + c**2) / (2 * c)
        ),
        "Above c you use plain e^2, so the loss jumps there. (e^2 + c^2) / (2 c) meets |e| with "
        "the same value and slope.": partial(_berhu, above=lambda e, c: e**2),
        "`/ 2 * c` divides by 2 and then multiplies by c. Write `/ (2 * c)`.": partial(
            _berhu, above=lambda e, c: (e**2 + c**2) / 2 * c
        ),
        "Your threshold is a fixed 0.2. It should be 0.2 times the largest error.": partial(
            _berhu, threshold=lambda known, every: 0.2
        ),
        "Your threshold comes from all the pixels, holes included. Mask before the maximum.": (
            partial(_berhu, threshold=lambda known, every: 0.2 * every.max().detach())
        ),
        "The gradient flows through c, so the network could lower the loss by making its worst "
        "error worse. Detach c.": partial(_berhu, threshold=lambda known, every: 0.2 * known.max()),
        ALL_PIXELS: lambda p, t: berhu(p, t) * (t > 0).float().mean(),
    },
    trained=(0,),
)


def _merge_cases() -> list[Case]:
    odd = "An odd side is not twice the coarse one. Resize to the skip's size, not by a factor."
    return [
        Case("random features", (torch.rand(2, 3, 4, 6), torch.rand(2, 3, 8, 12))),
        Case("different numbers of channels", (torch.rand(2, 5, 3, 4), torch.rand(2, 2, 6, 8))),
        Case("a skip of odd size", (torch.rand(1, 2, 4, 5), torch.rand(1, 3, 7, 9)), odd),
    ]


def _enlarge(coarse: Tensor, skip: Tensor, mode: str = "nearest") -> Tensor:
    return F.interpolate(coarse, skip.shape[-2:], mode=mode)


MERGE_SKIP = Exercise(
    merge_skip,
    _merge_cases,
    {
        "You add the two. A U-Net concatenates them, and lets the next convolution mix them.": (
            lambda c, s: _enlarge(c, s) + s
        ),
        "The order is reversed: the enlarged coarse features come first.": (
            lambda c, s: torch.cat([s, _enlarge(c, s)], 1)
        ),
        "You join along the batch, which is `torch.cat`'s default. Channels are dim=1.": (
            lambda c, s: torch.cat([_enlarge(c, s), s])
        ),
        "That is bilinear, which would train too, but this exercise asks for nearest neighbour.": (
            lambda c, s: torch.cat([_enlarge(c, s, "bilinear"), s], 1)
        ),
        '"nearest-exact" would train too, but rounds odd sizes differently. Use "nearest".': (
            lambda c, s: torch.cat([_enlarge(c, s, "nearest-exact"), s], 1)
        ),
        "You shrink the skip, which throws away the detail that it is there to bring.": (
            lambda c, s: torch.cat([c, _enlarge(s, c)], 1)
        ),
    },
    trained=(0, 1),
)


def _loop_cases() -> list[Case]:
    network = nn.Sequential(
        nn.Conv2d(3, 4, 1, bias=False), nn.BatchNorm2d(4), nn.Tanh(), nn.Conv2d(4, 1, 1)
    )
    images = torch.rand(8, 2, 3, 4, 4)
    batches = list(zip(images, 1 + images.sum(2, keepdim=True), strict=True))
    return [Case("a tiny network", (network.eval(), batches))]


def _observe_loop(
    loop: Function, network: nn.Module, batches: list[tuple[Tensor, Tensor]]
) -> Tensor:
    """The losses that the loop reports, followed by the loss of the network that it leaves."""

    def loss(prediction: Tensor, truth: Tensor) -> Tensor:
        if truth.requires_grad:
            raise Feedback("swaps the arguments of the loss. The prediction comes first.")
        return (prediction - truth).square().mean()

    network = copy.deepcopy(network)
    history = loop(network, iter(batches), loss, 0.05)
    if not isinstance(history, list):
        raise Feedback(f"returns {type(history).__name__}. Return a list with each batch's loss.")
    if not all(isinstance(value, float) for value in history):
        raise Feedback("returns tensors, which keep their graphs alive. Store `loss.item()`.")
    if len(history) != len(batches):
        raise Feedback(
            f"returns {len(history)} losses for {len(batches)} batches. Is `append` inside the "
            "loop, and `return` after it?"
        )
    if network.training:
        raise Feedback(
            "leaves the network in training mode, where batch normalisation makes a prediction "
            "depend on the rest of its batch. End with `network.eval()`."
        )
    return torch.tensor([*history, loss(network(batches[0][0]), batches[0][1]).item()])


def _loop_with(mistake: str) -> Function:
    def loop(network: nn.Module, batches: Any, loss_function: Function, rate: float) -> list[float]:
        kind: Callable[..., Any] = torch.optim.SGD if mistake == "sgd" else torch.optim.Adam
        make = partial(kind, list(network.parameters()), 1e-3 if mistake == "rate" else rate)
        optimiser, history = make(), []
        network.train(mistake != "mode")
        for images, truth in batches:
            optimiser = make() if mistake == "forgetful" else optimiser
            if mistake != "accumulate":
                optimiser.zero_grad()
            loss = loss_function(network(images), truth)
            loss.backward()
            if mistake != "still":
                optimiser.step()
            history.append(loss.item())
        network.eval()
        return history

    return loop


BARE_LOOP = Exercise(
    bare_loop,
    _loop_cases,
    {
        "Gradients add up from batch to batch. Clear them with `optimiser.zero_grad()`.": (
            _loop_with("accumulate")
        ),
        "The weights never change. The order is `zero_grad()`, `backward()`, `step()`.": (
            _loop_with("still")
        ),
        "The network trains in evaluation mode. Begin with `network.train()`.": _loop_with("mode"),
        "Adam runs at its default rate. Pass it `lr=learning_rate`.": _loop_with("rate"),
        "That is plain gradient descent. Use `torch.optim.Adam`.": _loop_with("sgd"),
        "A new optimiser for each batch forgets Adam's running averages. Make it once, before "
        "the loop.": _loop_with("forgetful"),
    },
    observe=_observe_loop,
)

EXERCISES = [LOG_L1, MERGE_SKIP, BARE_LOOP, SCALE_INVARIANT, BERHU]
