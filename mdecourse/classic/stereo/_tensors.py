"""Small operations that several steps share."""

import torch
import torch.nn.functional as F
from torch import Tensor


def to_grey(image: Tensor) -> Tensor:
    """(B, C, H, W) to (B, 1, H, W) float32."""
    return image.detach().float().contiguous().mean(dim=1, keepdim=True)


def shifted_views(image: Tensor, rows: int, columns: int, stride: int = 1) -> list[Tensor]:
    """Views of `image` moved by up to `rows` and `columns` pixels each way, in reading order."""
    height, width = image.shape[-2:]
    padded = F.pad(image, (columns, columns, rows, rows), mode="replicate")
    return [
        padded[..., y : y + height, x : x + width]
        for y in range(0, 2 * rows + 1, stride)
        for x in range(0, 2 * columns + 1, stride)
    ]


def fits(volume: Tensor, times: int = 1, plus: float = 0) -> bool:
    """Whether the volume's type can hold its highest cost, multiplied and then added to."""
    if volume.is_floating_point():
        return True
    return int(volume.amax()) * times + plus <= torch.iinfo(volume.dtype).max
