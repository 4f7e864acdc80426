"""The checks of lesson 12."""

import math
from functools import partial
from typing import Any

import torch
from torch import Tensor

from mdecourse.course.exercise import Case, Exercise, Function
from mdecourse.nets.attention import attention, cross_attention, join_heads
from mdecourse.nets.transformers.pixelformer import bin_centres
from mdecourse.nets.windows import split_windows


def _attention_cases() -> list[Case]:
    query, key, value = torch.randn(2, 3, 5, 8), torch.randn(2, 3, 7, 8), torch.randn(2, 3, 7, 4)
    forbidden = torch.zeros(5, 7).index_fill(1, torch.tensor([0, 4]), -math.inf)
    return [
        Case("2 pictures, 3 heads, 5 queries and 7 keys", (query, key, value, None)),
        Case("the same with a bias", (query, key, value, torch.randn(5, 7))),
        Case("forbidden pairs", (query, key, value, forbidden), "Add the bias before the softmax."),
        Case(
            "tokens with no batch dimension",
            (query[0, 0], key[0, 0], value[0, 0], None),
            "Count dimensions from the end, as -1 and -2.",
        ),
        Case(
            "large scores", (30 * query, 30 * key, value, None), "exp overflows; softmax does not."
        ),
    ]


def _attention(
    weigh: Function = lambda s: s.softmax(-1), divisor: Function = math.sqrt
) -> Function:
    def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None) -> Tensor:
        scores = query @ key.mT / divisor(query.shape[-1])
        return weigh(scores if bias is None else scores + bias) @ value

    return attend


ATTENTION = Exercise(
    attention,
    _attention_cases,
    {
        "The scores are not scaled. Divide them by the root of D.": _attention(divisor=lambda d: 1),
        "You divide by D. It should be its root.": _attention(divisor=lambda d: d),
        "You divide by the root of the wrong size. D is the last dimension of `query`.": (
            lambda q, k, v, bias: _attention(divisor=lambda d: v.shape[-1] ** 0.5)(q, k, v, bias)
        ),
        "The softmax runs over the queries. Each query's weights on the *keys* must sum to 1.": (
            _attention(lambda scores: scores.softmax(-2))
        ),
        "The softmax runs over dimension 1, the heads. The keys are the last one: dim=-1.": (
            _attention(lambda scores: scores.softmax(1))
        ),
        "The scores are used as they are. Turn them into weights with a softmax.": (
            _attention(lambda scores: scores)
        ),
        "The bias is left out. Add it to the scores, unless it is None.": (
            lambda query, key, value, bias: attention(query, key, value)
        ),
        "The bias is scaled too. Add it after dividing.": (
            lambda q, k, v, bias: attention(q, k, v, None if bias is None else bias / 8**0.5)
        ),
    },
    trained=(0, 1, 2),
    if_it_crashes="`key.mT` swaps the last two dimensions, where `key.T` would reverse them all. "
    "And `bias` may be None.",
)


def _window_cases() -> list[Case]:
    maps = torch.randn(2, 3, 8, 12)
    return [
        Case("windows of 4, unshifted", (maps, 4, 0)),
        Case("windows of 4, shifted by 1", (maps, 4, 1)),
        Case("windows of 2, shifted by 1", (maps, 2, 1)),
    ]


def _windows(*order: int) -> Function:
    def split(maps: Tensor, size: int, shift: int) -> Tensor:
        grid = maps.roll((-shift, -shift), (2, 3)).unflatten(3, (-1, size)).unflatten(2, (-1, size))
        return grid.permute(order).reshape(-1, size * size, maps.shape[1])

    return split


SPLIT_WINDOWS = Exercise(
    split_windows,
    _window_cases,
    {
        "The shift is ignored. Roll the map first.": lambda m, size, _: split_windows(m, size, 0),
        "You roll the wrong way. The pixel at (shift, shift) must move to (0, 0).": (
            lambda maps, size, shift: split_windows(maps, size, -shift)
        ),
        "Without `dims`, `roll` flattens the map first. Give it two shifts and dims=(2, 3).": (
            lambda maps, size, shift: split_windows(maps.roll(-shift), size, 0)
        ),
        "Only one side is shifted. Roll both the rows and the columns.": (
            lambda maps, size, shift: split_windows(maps.roll(-shift, 3), size, 0)
        ),
        "A reshape alone reads the numbers in their stored order. Permute before it.": (
            _windows(0, 1, 2, 3, 4, 5)
        ),
        "These are runs along a row, not squares. Put both window numbers before both places.": (
            _windows(0, 2, 3, 4, 5, 1)
        ),
        "The channels must come last, after the places in a window.": _windows(0, 2, 4, 1, 3, 5),
        "The windows run down the columns. They should run along the rows.": (
            _windows(0, 4, 2, 3, 5, 1)
        ),
        "A window's tokens run down its columns. They should run along its rows.": (
            _windows(0, 2, 4, 5, 3, 1)
        ),
    },
    trained=(0,),
    if_it_crashes="After `permute`, use `reshape`: `view` cannot reorder memory.",
)


def _cross_cases() -> list[Case]:
    def layer() -> Function:
        weights = torch.randn(6, 12) / 2
        return lambda tokens: tokens @ weights.to(tokens)

    decoder, skip, layers = torch.randn(2, 5, 6), torch.randn(2, 7, 6), [layer() for _ in range(3)]
    bias = torch.randn(5, 7)
    return [  # With as many tokens on each side, mixing the two up does not crash.
        Case("5 tokens on each side, and 3 heads", (decoder, skip[:, :5], *layers, attention, 3)),
        Case("5 tokens that ask and 7 that answer", (decoder, skip, *layers, attention, 2)),
        Case("an `attend` with a bias", (decoder, skip, *layers, partial(attention, bias=bias), 2)),
    ]


def _crossed(
    sources: tuple[int, int, int] = (0, 1, 1),
    split: Function = lambda x, heads: x.unflatten(2, (heads, -1)).transpose(1, 2),
    join: Function = join_heads,
) -> Function:
    def crossed(*given: Any) -> Tensor:
        *_, attend, heads = given
        parts = [layer(given[source]) for layer, source in zip(given[2:5], sources, strict=True)]
        return join(attend(*(split(part, heads) for part in parts)))

    return crossed


CROSS_ATTENTION = Exercise(
    cross_attention,
    _cross_cases,
    {
        "The roles are swapped. The decoder asks, so the queries are its.": _crossed((1, 0, 0)),
        "This is self-attention. The keys and values come from the skip.": _crossed((0, 0, 0)),
        "The values come from the decoder. They should be the skip's.": _crossed((0, 1, 0)),
        "The keys come from the decoder. They should be the skip's.": _crossed((0, 0, 1)),
        "The key and value layers are swapped.": (
            lambda d, s, q, k, v, attend, heads: cross_attention(d, s, q, v, k, attend, heads)
        ),
        "Call the `attend` that you are given. It may carry a bias or a mask.": (
            lambda d, s, q, k, v, _, heads: cross_attention(d, s, q, k, v, attention, heads)
        ),
        "This is one wide head. Split the channels, so that each head has its own softmax.": (
            _crossed(split=lambda x, heads: x[:, None])
        ),
        "Reshaping straight to (B, heads, N, D) mixes tokens up. Go by (B, N, heads, D).": (
            _crossed(split=lambda x, heads: x.reshape(len(x), heads, x.shape[1], -1))
        ),
        "Swap heads and tokens back before you join the heads.": (
            _crossed(join=lambda x: x.reshape(len(x), x.shape[2], -1))
        ),
    },
    trained=(0, 1),
    if_it_crashes="The two sides may have different numbers of tokens, and the layers may change "
    "the number of channels. Let -1 stand for D.",
)


def _edges(logits: Tensor, near: float, far: float) -> Tensor:
    return near + (far - near) * logits.softmax(1).cumsum(1)


BIN_CENTRES = Exercise(
    bin_centres,
    lambda: [Case("3 images with 6 bins from 2 to 80 m", (torch.randn(3, 6), 2.0, 80.0))],
    {
        "These are the bins' far edges. Go back by half of each width.": _edges,
        "These are the bins' near edges. Go on by half of each width.": (
            lambda x, near, far: 2 * bin_centres(x, near, far) - _edges(x, near, far)
        ),
        "`cumsum` gives each bin's far edge, so subtract the half width.": (
            lambda x, near, far: 2 * _edges(x, near, far) - bin_centres(x, near, far)
        ),
        "The bins start at 0. They should start at `near`.": (
            lambda logits, near, far: bin_centres(logits, near, far) - near
        ),
        "The widths add up to `far`. They should add up to far - near.": (
            lambda logits, near, far: bin_centres(logits, near, far + near)
        ),
        "The softmax runs over the images. It should run over the bins.": (
            lambda logits, near, far: (
                near + (far - near) * (logits.softmax(0).cumsum(1) - logits.softmax(0) / 2)
            )
        ),
    },
    trained=(0,),
)

EXERCISES = [ATTENTION, SPLIT_WINDOWS, CROSS_ATTENTION, BIN_CENTRES]
