"""Rendered arrays, kept on disk between runs."""

import os
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from mdecourse.files import atomic


def cache_folder() -> Path:
    """Where renders are kept. It can be deleted at any time."""
    return Path(os.environ.get("MDECOURSE_CACHE") or Path.home() / ".cache" / "mdecourse")


def cached(key: str, make: Callable[[], dict[str, Tensor]]) -> dict[str, Tensor]:
    """Return what is stored under `key`; if it is missing or damaged, make and store it."""
    path = cache_folder() / f"{key}.npz"  # A zip file, whose checksums reveal damage.
    unreadable = suppress(OSError, EOFError, ValueError, zipfile.BadZipFile)
    with unreadable, path.open("rb") as file, np.load(file) as stored:
        return {name: torch.from_numpy(array) for name, array in stored.items()}
    tensors = make()
    with suppress(OSError), atomic(path) as temporary:  # A full or read-only disk only costs time.
        np.savez(temporary, allow_pickle=False, **{k: v.numpy() for k, v in tensors.items()})
    return tensors
