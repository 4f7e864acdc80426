"""Repeatable random numbers that leave the caller's own undisturbed."""

from collections.abc import Iterator
from contextlib import contextmanager
from random import Random

import torch


@contextmanager
def seeded(*key: int | str) -> Iterator[None]:
    """Inside the block, PyTorch's random numbers depend on `key` alone."""
    gpus = [torch.cuda.current_device()] if torch.cuda.is_initialized() else []
    with torch.random.fork_rng(gpus, device_type="cuda"):
        torch.manual_seed(Random(repr(key)).getrandbits(63))
        yield
