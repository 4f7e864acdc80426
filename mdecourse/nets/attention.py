"""Attention between tokens: the formula, its heads, and its two cheap relatives."""

import math
from collections.abc import Callable

import torch.nn.functional as F
from torch import Tensor, nn

from mdecourse.nets.tokens import pool_to, to_maps, to_tokens


def attention(query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None = None) -> Tensor:
    """Give each query a mean of the values, weighted by how well it matches their keys.

    Args:
        query: (..., N, D), what each of N tokens looks for.
        key: (..., M, D), what each of M tokens offers.
        value: (..., M, E), what each of those M hands over.
        bias: Broadcasts to (..., N, M). It is added to the scaled scores; -inf forbids a pair.

    Returns:
        (..., N, E).
    """
    scores = query @ key.mT / math.sqrt(query.shape[-1])  # (..., N, M)
    if bias is not None:
        scores = scores + bias
    return scores.softmax(dim=-1) @ value


def linear_attention(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    """Sum the tokens (..., N, D) up in a D x D table first, so that the cost is linear in N."""
    summary = key.softmax(dim=-2).mT @ value  # Each key channel chooses among the tokens.
    return query @ summary / math.sqrt(query.shape[-1])


def channel_attention(query: Tensor, key: Tensor, value: Tensor, sharpness: Tensor) -> Tensor:
    """Cross-covariance attention: the channels attend to each other, and the pixels do not.

    The score of a query channel and a key channel is their cosine over all N pixels, times
    `sharpness`. Each output channel is a softmax-weighted mean of the value channels.

    Args:
        query, key, value: (B, heads, D, N): here each *channel* is a row.
        sharpness: (heads, 1, 1).

    Returns:
        (B, heads, D, N).
    """
    cosines = F.normalize(query, dim=-1) @ F.normalize(key, dim=-1).mT  # (B, heads, D, D)
    return (cosines * sharpness).softmax(dim=-1) @ value


def split_heads(tokens: Tensor, heads: int) -> Tensor:
    """Deal the channels out in runs: (B, N, C) to (B, heads, N, C / heads)."""
    return tokens.unflatten(-1, (heads, -1)).transpose(-2, -3)


def join_heads(tokens: Tensor) -> Tensor:
    """Undo `split_heads`."""
    return tokens.transpose(-2, -3).flatten(-2)


def cross_attention(
    decoder: Tensor,
    skip: Tensor,
    to_query: Callable[[Tensor], Tensor],
    to_key: Callable[[Tensor], Tensor],
    to_value: Callable[[Tensor], Tensor],
    attend: Callable[[Tensor, Tensor, Tensor], Tensor],
    heads: int,
) -> Tensor:
    """Let each decoder token fetch what it needs from the skip's tokens, with several heads.

    Args:
        decoder: (B, N, C), the tokens that ask.
        skip: (B, M, C), the tokens that answer.
        to_query, to_key, to_value: Linear layers from C channels to heads * D. Head 0 gets the
            first D of them, head 1 the next D, and so on.
        attend: `attention`. Call it once, on tensors (B, heads, tokens, D).
        heads: How many there are.

    Returns:
        (B, N, heads * D): the heads' results side by side.
    """
    parts = to_query(decoder), to_key(skip), to_value(skip)
    query, key, value = (part.unflatten(2, (heads, -1)).transpose(1, 2) for part in parts)
    return attend(query, key, value).transpose(1, 2).flatten(2)


class Attention(nn.Module):
    """Each pixel of a map attends to every pixel of a `context`, which by default is itself.

    `inner` is the width of all the heads together. With a `grid`, the context is first averaged
    down to so many rows and columns.
    """

    def __init__(
        self, width: int, heads: int, inner: int = 0, grid: tuple[int, int] | None = None
    ) -> None:
        super().__init__()
        self.heads, self.grid, inner = heads, grid, inner or width
        self.query, self.value = nn.Linear(width, inner), nn.Linear(width, inner)
        self.key = nn.Linear(width, inner, bias=False)  # The softmax would cancel a bias.
        self.out = nn.Linear(inner, width)
        # PyTorch's fused version of `attention` never stores the N x M scores.
        self.attention: Callable[..., Tensor] = F.scaled_dot_product_attention
        self.cross_attention = cross_attention

    def among(self, tokens: Tensor, context: Tensor, bias: Tensor | None = None) -> Tensor:
        """Attend from tokens (B, N, C) to others (B, M, C), with a bias (B, heads, N, M)."""

        def attend(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
            return self.attention(query, key, value, None if bias is None else bias.to(query))

        layers = self.query, self.key, self.value
        return self.out(self.cross_attention(tokens, context, *layers, attend, self.heads))

    def forward(self, maps: Tensor, context: Tensor | None = None) -> Tensor:
        context = maps if context is None else context
        context = context if self.grid is None else pool_to(context, self.grid)
        return to_maps(self.among(to_tokens(maps), to_tokens(context)), maps.shape[-2:])
