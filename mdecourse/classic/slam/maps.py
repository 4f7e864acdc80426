"""From the depth maps of many views to one cloud of points."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from mdecourse.classic.slam.odometry import Path
from mdecourse.geometry import backproject, reproject, sample_at, transform

AGREEMENT = 0.04  # Two views confirm each other if their depths differ by less than this share.
VAGUEST = 0.08  # The most doubt about a point's place, in typical depths of the path. Sky has more.
VOXEL = 1 / 150  # In that unit too.
STEEPEST = 15  # The tangent of the slant at which a surface is taken for a smeared outline.


class Cloud(NamedTuple):
    """Coloured points."""

    points: Tensor  # (N, 3)
    colours: Tensor  # (N, 3) in [0, 1]


def voxel_means(points: Tensor, values: Tensor, side: float) -> Tensor:
    """Average the values of the points that share a cube of a grid.

    The cube (i, j, k) holds the points with floor(point / side) = (i, j, k). A map has
    millions of points, so there is no time for a Python loop.

    Args:
        points: (N, 3).
        values: (N, C), such as the points' own places and colours.
        side: Of a cube, in the points' unit.

    Returns:
        (M, C), a row for each cube that holds a point, in any order.
    """
    cubes = (points / side).floor().long()
    x, y, z = (cubes - cubes.amin(0)).T
    names = (x * (y.max() + 1) + y) * (z.max() + 1) + z  # One number sorts far faster than three.
    _, cube, counts = names.unique(return_inverse=True, return_counts=True)
    sums = values.new_zeros(len(counts), values.shape[1]).index_add_(0, cube, values)
    return sums / counts[:, None]


def confirmed(depths: Tensor, path: Path, index: int) -> Tensor:
    """Mark (1, H, W) the pixels of one of N keyframes whose depth a neighbouring one confirms."""
    others = [other for other in (index - 1, index + 1) if 0 <= other < len(depths)]
    poses = path.source_from_target(others, index)
    pixels, carried = reproject(depths[index, None], poses, path.K[None])
    found, inside = sample_at(depths[others], pixels)
    return (inside & ((found - carried).abs() < AGREEMENT * carried)).any(0)


def fuse(
    pictures: list[Tensor],
    belief: tuple[Tensor, Tensor],
    path: Path,
    average: Callable[[Tensor, Tensor, float], Tensor] = voxel_means,
) -> Cloud:
    """Join the sure and confirmed pixels of all keyframes, in the world of `path`.

    Args:
        pictures: N of (3, H, W), as bytes.
        belief: The mean and variance (N, 1, H, W) of log depth, in the path's unit.
    """
    depths, typical, parts = belief[0].exp(), path.typical_depth, []
    for index, (picture, depth) in enumerate(zip(pictures, depths, strict=True)):
        sure = depth * belief[1][index].sqrt() < VAGUEST * typical
        down, across = torch.gradient(belief[0][index], dim=(1, 2))
        facing = torch.hypot(across * path.K[0, 0], down * path.K[1, 1]) < STEEPEST
        keep = (confirmed(depths, path, index) & sure & facing)[0]
        pose = path.world_from_camera[path.keyframes[index], None].float()
        points = transform(pose, backproject(depth[None], path.K[None]))[0]
        if len(rows := torch.cat([points, picture / 255])[:, keep].T):
            parts.append(average(rows[:, :3], rows, VOXEL * typical))
    if not parts:
        return Cloud(torch.zeros(0, 3), torch.zeros(0, 3))
    rows = torch.cat(
        parts
    )  # So each view has one vote in a cube, however many pixels it has there.
    return Cloud(*average(rows[:, :3], rows, VOXEL * typical).split(3, 1))
