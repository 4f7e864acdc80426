"""Answers as learners write them. Each wrong one comes with words that its feedback must have."""

import torch


def attention(query, key, value, bias=None, dim=-1, power=0.5):
    scores = torch.einsum("...nd,...md->...nm", query, key) / query.size(-1) ** power
    return torch.softmax(scores + (0 if bias is None else bias), dim) @ value


def split_windows(maps, size, shift):
    rolled = torch.roll(maps, (-shift, -shift), (-2, -1))
    return torch.stack(
        [
            image[:, top : top + size, left : left + size].flatten(1).T
            for image in rolled
            for top in range(0, maps.shape[2], size)
            for left in range(0, maps.shape[3], size)
        ]
    )


def cross_attention(decoder, skip, to_query, to_key, to_value, attend, heads):
    parts = [x.chunk(heads, -1) for x in (to_query(decoder), to_key(skip), to_value(skip))]
    return torch.cat([attend(*head) for head in zip(*parts, strict=True)], -1)


def edges(logits, near, far):
    shares = torch.cat([0 * logits[:, :1], logits.softmax(-1)], 1)
    return near + (far - near) * shares.cumsum(1)


RIGHT = {
    "attention": attention,
    "split_windows": split_windows,
    "cross_attention": cross_attention,
    "bin_centres": lambda *given: (edges(*given)[:, 1:] + edges(*given)[:, :-1]) / 2,
}
WRONG = {
    "attention": [
        (lambda *given: attention(*given, dim=-2), "over the queries"),
        (lambda *given: attention(*given, power=0), "not scaled"),
        (lambda q, k, v, bias=None: attention(q, k, v), "bias is left out"),
    ],
    "split_windows": [
        (lambda maps, size, shift: split_windows(maps, size, -shift), "wrong way"),
        (lambda maps, size, shift: maps.reshape(-1, size * size, 3), "Permute"),
    ],
    "cross_attention": [
        (lambda decoder, skip, *rest: cross_attention(skip, decoder, *rest), "swapped"),
        (lambda *given: cross_attention(*given[:-1], 1), "one wide head"),
    ],
    "bin_centres": [
        (lambda *given: edges(*given)[:, 1:], "far edges"),
        (lambda *given: edges(*given)[:, :-1], "near edges"),
    ],
}
