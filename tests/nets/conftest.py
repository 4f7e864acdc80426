import pytest
import torch


@pytest.fixture
def attend_slowly():
    """What an `Attention` layer gives one token (C,) that reads others (M, C), head by head."""

    def attend(layer, token, others, bias=None):
        parts = [layer.query(token), layer.key(others), layer.value(others)]
        results = []
        for head in range(layer.heads):
            query, keys, values = (part.chunk(layer.heads, -1)[head] for part in parts)
            scores = torch.stack([query @ key for key in keys]) / len(query) ** 0.5
            weights = (scores + (0 if bias is None else bias[head])).exp()
            results.append(weights @ values / weights.sum())
        return layer.out(torch.cat(results))

    return attend
