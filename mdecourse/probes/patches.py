"""Which patches look alike to an encoder."""

import torch.nn.functional as F
from torch import Tensor


def nearest_patches(queries: Tensor, library: Tensor) -> Tensor:
    """For each query, find the entry of the library whose direction is most like its own.

    Likeness is the cosine of the angle between two vectors, so their lengths do not matter. Use a
    matrix product: a tensor (N, M, C) would not fit in memory.

    Args:
        queries: (N, C), a row of features for each patch.
        library: (M, C).

    Returns:
        (N,) integers: rows of the library.
    """
    return (F.normalize(queries, dim=1) @ F.normalize(library, dim=1).T).argmax(1)
