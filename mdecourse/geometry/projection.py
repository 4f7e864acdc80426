"""From pixels to 3D points and back. Axes: x right, y down, z forward. Depth is z."""

import torch
from torch import Tensor

from mdecourse.geometry.precision import full_precision

NEAREST = 1e-6  # Points are divided by at least this depth, so those behind the camera stay finite.


def pixel_grid(height: int, width: int, like: Tensor) -> Tensor:
    """Return (3, H, W) homogeneous pixels (column, row, 1), with the dtype and device of `like`."""
    rows, columns = torch.meshgrid(
        torch.arange(height, dtype=like.dtype, device=like.device),
        torch.arange(width, dtype=like.dtype, device=like.device),
        indexing="ij",
    )
    return torch.stack([columns, rows, torch.ones_like(rows)])


@full_precision
def backproject(depth: Tensor, K: Tensor) -> Tensor:
    """Lift each pixel p = (column, row, 1) to the point that it sees: Z K^-1 p.

    Args:
        depth: (B, 1, H, W), the Z of each pixel.
        K: (B, 3, 3) in pixels.

    Returns:
        (B, 3, H, W) points (X, Y, Z) in the camera's frame, in the unit of `depth`.
    """
    height, width = depth.shape[-2:]
    rays = torch.linalg.inv_ex(K).inverse @ pixel_grid(height, width, depth).flatten(1)
    return rays.unflatten(-1, (height, width)) * depth


@full_precision
def project(points: Tensor, K: Tensor) -> Tensor:
    """Find the pixel at which a pinhole camera sees each point.

    Args:
        points: (X, Y, Z) in the camera's frame: a list (B, 3, N) or a map (B, 3, H, W).
        K: (B, 3, 3) in pixels.

    Returns:
        (B, 2, ...) pixels, column first. They mean nothing where Z <= 0, but are finite there,
        since the divisor is never less than `NEAREST`, a tiny depth.
    """
    seen = (K @ points.flatten(2)).unflatten(2, points.shape[2:])
    return seen[:, :2] / seen[:, 2:].clamp(min=NEAREST)


def scale_from_length(pixels: Tensor, depths: Tensor, K: Tensor, length: float) -> Tensor:
    """The factor that turns relative depth into metres, from the distance between two points.

    Args:
        pixels: (2, 2): the column and row of one point, and then those of the other.
        depths: (2,) their depths, up to scale.
        K: (3, 3) in pixels, with no skew.
        length: The true distance between the two, in metres.

    Returns:
        One number, as a tensor.
    """
    sideways = (pixels - K[:2, 2]) / K.diagonal()[:2] * depths[:, None]
    points = torch.cat([sideways, depths[:, None]], dim=1)
    return length / (points[0] - points[1]).norm()


@full_precision
def reproject(
    depth: Tensor, source_from_target: Tensor, K: Tensor, source_K: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """Find where each pixel of the target view lies in the source view.

    This is `project(transform(pose, backproject(depth, K)), source_K)`, with the small matrices
    multiplied together before they touch the pixels.

    Args:
        depth: (B, 1, H, W) of the target view.
        source_from_target: (B, 4, 4), its translation in the unit of `depth`.
        K: (B, 3, 3) of the target view.
        source_K: (B, 3, 3) of the source view, if it has another camera.

    Returns:
        Source pixels (B, 2, H, W), column first, and the depth (B, 1, H, W) seen from the source.
    """
    height, width = depth.shape[-2:]
    into_source = (K if source_K is None else source_K) @ source_from_target[:, :3]  # (B, 3, 4)
    turn = into_source[..., :3] @ _inverse(K)
    # A GPU is slow at multiplying a 3 x 3 matrix with a very wide one, so its columns are added.
    across, down, start = turn[..., None, None].unbind(2)
    columns, rows = (torch.arange(n, dtype=turn.dtype, device=turn.device) for n in (width, height))
    rays = across * columns + (down * rows[:, None] + start)  # (B, 3, H, W)
    xy, z = torch.addcmul(into_source[..., 3, None, None], rays, depth).split([2, 1], dim=1)
    return xy * z.clamp(min=NEAREST).reciprocal(), z  # Its gradient is cheaper than a division's.


def _inverse(matrix: Tensor) -> Tensor:
    """Cramer's rule for (..., 3, 3). Unlike a solver, it fits into a CUDA graph."""
    cofactors = torch.linalg.cross(matrix.roll(-1, -2), matrix.roll(-2, -2))
    return (cofactors / (cofactors * matrix).sum(-1, keepdim=True)).mT
