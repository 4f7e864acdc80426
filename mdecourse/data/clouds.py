"""Point clouds as PLY files, which MeshLab, Blender and CloudCompare open."""

import math
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from mdecourse.data.sample import Sample
from mdecourse.errors import UserError
from mdecourse.files import atomic
from mdecourse.geometry import backproject, check_intrinsics

MAX_POINTS = 2_000_000  # 30 MB. A larger picture is shrunk to this many pixels.
HEADER = """ply
format binary_little_endian 1.0
comment x right, y down, z forward
element vertex {}
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
end_header
"""


def cloud_size(height: int, width: int) -> tuple[int, int]:
    """The size at which a picture becomes a cloud."""
    shrink = min(math.sqrt(MAX_POINTS / (height * width)), 1)
    return max(int(height * shrink), 1), max(int(width * shrink), 1)


def write_cloud(path: Path | str, image: Tensor, depth: Tensor, K: Tensor) -> None:
    """Save a coloured point for each known pixel of one view.

    Args:
        image: (3, H, W) in [0, 1]. A batch of one will do, here and below.
        depth: (1, H, W); 0 where unknown. The points are in its unit.
        K: (3, 3) in pixels.
    """
    size = depth.shape[-2:]
    if (image.shape[-3:], image.numel(), K.numel()) != ((3, *size), 3 * depth.numel(), 9):
        shapes = [tuple(tensor.shape) for tensor in (image, depth, K)]
        raise UserError(f"A cloud needs shapes (3, H, W), (1, H, W) and (3, 3); got {shapes}.")
    check_intrinsics(K, size)
    view = Sample(image.reshape(1, 3, *size), depth.reshape(1, 1, *size), K.reshape(1, 3, 3))
    view = view.to("cpu", torch.float32).resize(cloud_size(*size))
    known = (view.depth[0, 0] > 0) & view.depth[0, 0].isfinite()
    write_points(path, backproject(view.depth, view.K)[0, :, known].T, view.image[0, :, known].T)


def write_points(path: Path | str, points: Tensor, colours: Tensor) -> None:
    """Save points (N, 3) with their colours (N, 3) in [0, 1]."""
    rows = np.empty(len(points), [("place", "<f4", 3), ("colour", "u1", 3)])
    rows["place"] = points.numpy(force=True)
    rows["colour"] = (255 * colours).round().clamp(0, 255).numpy(force=True)
    with atomic(Path(path)) as temporary:
        temporary.write_bytes(HEADER.format(len(rows)).encode() + rows.tobytes())
