"""Which face each pixel sees, and how far away.

The inverse depth of a plane is a linear function of the pixel, so one matrix product intersects
every ray with every plane. A ray meets a convex solid if it has passed all the faces turned towards
the camera before it reaches any that is turned away.
"""

import torch
from torch import Tensor

from mdecourse.geometry import pixel_grid
from mdecourse.world.shapes import Solids

TILE = 8  # Solids are tested only against the tiles of TILE x TILE pixels that they may cover.


def inverse_depth_planes(planes: Tensor, world_from_pixel: Tensor) -> tuple[Tensor, Tensor]:
    """Express planes (N, 4) in views (V, 4, 4) that send (u z, v z, z, 1) to the world.

    Returns:
        (V, N, 3) coefficients (a, b, c) such that 1 / z = a u + b v + c on the plane, and whether
        it faces the camera, (V, N, 1).
    """
    seen = planes @ world_from_pixel
    facing = seen[..., 3:] > 0
    distance = seen[..., 3:].abs().clamp(min=1e-6)  # A camera may lie exactly in a plane.
    return seen[..., :3] / torch.where(facing, -distance, distance), facing


def nearest_faces(
    groups: list[Solids], world_from_pixel: Tensor, height: int, width: int
) -> tuple[Tensor, Tensor]:
    """Return inverse depth (V, H, W), 0 for sky, and the number of the face seen (V, H, W).

    Faces are numbered through the groups, solid by solid.
    """
    rows, columns = -(-height // TILE), -(-width // TILE)
    pixel_from_world = torch.linalg.inv(world_from_pixel)
    in_tile = pixel_grid(TILE, TILE, world_from_pixel).flatten(1)
    far, infinitely_near = in_tile.new_zeros(3), in_tile.new_tensor([0, 0, 1e9])
    tiles, hits, faces, first_face = [], [], [], 0
    for group in groups:
        count, sides, _ = group.planes.shape
        planes, facing = inverse_depth_planes(group.planes.flatten(0, 1), world_from_pixel)
        planes, facing = planes.unflatten(1, (count, sides)), facing.unflatten(1, (count, sides))
        covered = _covered_tiles(group.corners @ pixel_from_world.mT[:, None], rows, columns)
        outside = facing.any(2, keepdim=True)  # From inside, a solid is invisible.
        view, solid, row, column = (covered & outside).nonzero().unbind(1)

        planes, facing = planes[view, solid], facing[view, solid]  # (pairs, F, 3)
        planes[..., 2] += TILE * (planes[..., 0] * column[:, None] + planes[..., 1] * row[:, None])
        enter, side = (planes.where(facing, infinitely_near) @ in_tile).min(1)
        leave = (planes.where(~facing, far) @ in_tile).amax(1)
        tiles.append((view * rows + row) * columns + column)
        hits.append(enter * (enter > leave))
        faces.append(side + (first_face + solid * sides)[:, None])
        first_face += count * sides

    tile, hit, face = torch.cat(tiles), torch.cat(hits), torch.cat(faces)
    spread = tile[:, None].expand_as(hit)
    nearest = hit.new_zeros(len(world_from_pixel) * rows * columns, TILE * TILE)
    nearest.scatter_reduce_(0, spread, hit, "amax")
    seen = torch.zeros_like(nearest, dtype=torch.long)
    seen.scatter_reduce_(0, spread, face * (hit == nearest[tile]), "amax")

    def untile(values: Tensor) -> Tensor:
        values = values.view(-1, rows, columns, TILE, TILE).transpose(2, 3)
        return values.reshape(-1, rows * TILE, columns * TILE)[:, :height, :width]

    return untile(nearest), untile(seen)


def _covered_tiles(corners: Tensor, rows: int, columns: int) -> Tensor:
    """Mark (V, S, rows, columns) the tiles that boxes with corners (V, S, 8, 4) may reach.

    Corners are (u z, v z, z, 1). Nothing is divided by z, so they may lie behind the camera.
    """
    z = corners[..., 2:3]

    def overlaps(scaled: Tensor, count: int) -> Tensor:
        past_edge = scaled - z * (torch.arange(count + 1, device=z.device) * TILE - 0.5)
        return (past_edge.amax(2)[..., :-1] > 0) & (past_edge.amin(2)[..., 1:] < 0)

    in_column = overlaps(corners[..., 0:1], columns) & (z.amax(2) > 0)
    return overlaps(corners[..., 1:2], rows)[..., None] & in_column[..., None, :]
