"""Convex shapes as sets of planes, and a scene's solids as tensors of those planes.

A plane is (nx, ny, nz, d), and a point X is inside a solid if n . X + d <= 0 for all its planes.
"""

import itertools
import math
from dataclasses import dataclass

import torch
from torch import Tensor

from mdecourse.errors import choose
from mdecourse.geometry import make_pose
from mdecourse.world.scene import Scene, yaw_rotation


def _tangent(directions: list[tuple[float, ...]]) -> Tensor:
    """Planes that touch the unit sphere in the given directions."""
    normals = torch.nn.functional.normalize(torch.tensor(directions, dtype=torch.float32), dim=1)
    return torch.cat([normals, -torch.ones(len(normals), 1)], 1)


_RING = [(math.cos(k * math.pi / 4), math.sin(k * math.pi / 4)) for k in range(8)]

# Each shape fits in the cube from -1 to 1.
SHAPES = {
    "box": _tangent([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)]),
    "wheel": _tangent([(1, 0, 0), (-1, 0, 0), *[(0, y, z) for y, z in _RING]]),
    "ball": _tangent([d for d in itertools.product((-1, 0, 1), repeat=3) if any(d)]),
    "cabin": torch.tensor(  # A box whose four sides lean inwards.
        [
            [0, 1, 0, -1],
            [0, -1, 0, -1],
            *[[side, -0.1, 0, -0.9] for side in (-1, 1)],
            *[[0, -0.2, side, -0.8] for side in (-1, 1)],
        ]
    ),
}
_CUBE = torch.tensor([(*corner, 1.0) for corner in itertools.product((-1, 1), repeat=3)])


@dataclass
class Solids:
    """All S solids of one shape with F faces, in the world's frame."""

    planes: Tensor  # (S, F, 4), with unit normals
    corners: Tensor  # (S, 8, 4), of the boxes around them, homogeneous
    charts: Tensor  # (S, F, 2, 4): times a homogeneous point, its position on the face in metres
    materials: Tensor  # (S, 11): colour, mark colour, mark spacing, mark size, grain


def gather_solids(scene: Scene, device: torch.device | str) -> list[Solids]:
    """Turn a scene's things into one `Solids` for each shape in use."""
    rows: dict[str, list[tuple[float, ...]]] = {}
    for thing in scene.things:
        for solid in thing.solids:
            paint = solid.material
            place = (thing.yaw, thing.x, 0, thing.z, *solid.centre, *solid.size)
            marks = (*paint.mark_colour, *paint.mark_spacing, *paint.mark_size)
            rows.setdefault(solid.shape, []).append((*place, *paint.colour, *marks, paint.grain))
    return [
        _place(
            choose(SHAPES, shape, "shape").to(device), torch.tensor(table, device=device).float()
        )
        for shape, table in rows.items()
    ]


def _place(shape: Tensor, table: Tensor) -> Solids:
    yaw, origin, centre, size, materials = table.split([1, 3, 3, 3, 11], dim=1)
    rotation = yaw_rotation(yaw[:, 0])
    centre = origin + (rotation @ centre[..., None])[..., 0]
    world_from_unit = make_pose(rotation * size[:, None] / 2, centre)
    planes = shape @ torch.linalg.inv(world_from_unit)
    planes = planes / planes[..., :3].norm(dim=-1, keepdim=True)

    # On a wall the texture's axes run sideways and down; on a level face, along the thing's own.
    normals = planes[..., :3]
    level = normals[..., 1:2].abs() > 0.99
    along = torch.where(level, rotation[:, None, :, 2], rotation[:, None, :, 1])
    across = torch.nn.functional.normalize(torch.linalg.cross(normals, along), dim=-1)
    axes = torch.stack([across, torch.linalg.cross(across, normals)], 2)  # (S, F, 2, 3)
    charts = torch.cat([axes, -(axes * centre[:, None, None]).sum(-1, keepdim=True)], -1)
    return Solids(planes, _CUBE.to(table) @ world_from_unit.mT, charts, materials)
