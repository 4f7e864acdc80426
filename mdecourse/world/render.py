"""From a scene to pictures with exact depth."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from mdecourse.geometry import intrinsics, make_pose, pixel_grid
from mdecourse.world.scene import Scene
from mdecourse.world.shapes import Solids, gather_solids
from mdecourse.world.textures import grain, stripes
from mdecourse.world.visibility import inverse_depth_planes, nearest_faces


@dataclass
class Views:
    """T views of one scene."""

    image: Tensor  # (T, 3, H, W) in [0, 1]
    depth: Tensor  # (T, 1, H, W) in metres, exact at each pixel's centre; 0 for sky
    K: Tensor  # (T, 3, 3)
    world_from_camera: Tensor  # (T, 4, 4)


def render(
    scene: Scene,
    size: Sequence[int] = (64, 192),
    frames: Sequence[float] = (0,),
    right: bool = False,
    device: torch.device | str = "cpu",
) -> Views:
    """Render `scene` at `size` (height, width), from the left or right camera at each frame."""
    height, width = size
    K = intrinsics(scene.camera.focal * width, size).to(device)
    poses = scene.camera.world_from_camera(frames, right).to(device)
    # A second set of rays, through the pixels' corners, smooths the outlines of things.
    shifts = K.new_tensor([[[1, 0, shift], [0, 1, shift], [0, 0, 1]] for shift in (0, 0.5)])
    camera_from_pixel = make_pose(torch.linalg.inv(K) @ shifts, K.new_zeros(2, 3))
    world_from_pixel = (poses @ camera_from_pixel[:, None]).flatten(0, 1)  # (2 T, 4, 4)

    colours = _sky(scene, world_from_pixel, height, width)
    inverse_depth = torch.zeros_like(colours[0])
    if groups := gather_solids(scene, device):
        inverse_depth, face = nearest_faces(groups, world_from_pixel, height, width)
        surfaces = _surfaces(scene, groups, world_from_pixel, inverse_depth.clamp(min=1e-6), face)
        colours = surfaces.where(inverse_depth > 0, colours)
    centres, corners = colours.transpose(0, 1).clamp(0, 1).chunk(2)
    corners = F.pad(corners, (1, 0, 1, 0), mode="replicate")
    corners = corners[..., 1:] + corners[..., :-1]
    image = centres / 2 + (corners[..., 1:, :] + corners[..., :-1, :]) / 8

    inverse_depth = inverse_depth[: len(poses), None]
    depth = torch.where(inverse_depth > 0, 1 / inverse_depth, 0)
    return Views(image.contiguous(), depth, K.repeat(len(poses), 1, 1), poses)


def _surfaces(
    scene: Scene, groups: list[Solids], world_from_pixel: Tensor, inverse: Tensor, face: Tensor
) -> Tensor:
    """Colour (3, V, H, W) the faces (V, H, W) that are seen at inverse depths (V, H, W)."""
    views, height, width = face.shape
    planes = torch.cat([group.planes.flatten(0, 1) for group in groups])
    charts = torch.cat([group.charts.flatten(0, 1) for group in groups])
    materials = torch.cat([g.materials.repeat_interleave(g.planes.shape[1], 0) for g in groups])
    # Faces turned from the sun still differ, as light from the sky comes from its side too.
    sunward = planes[:, :3] @ F.normalize(planes.new_tensor(scene.sun), dim=0)
    materials[:, :6] *= (0.72 + 0.12 * sunward + 0.3 * sunward.clamp(min=0))[:, None]

    # Position on a face = (chart . pixel) / (plane . pixel): a homography for each view and face.
    slopes, _ = inverse_depth_planes(planes, world_from_pixel)  # (V, N, 3)
    charts = charts @ world_from_pixel[:, None]  # (V, N, 2, 4)
    charts = charts[..., :3] + charts[..., 3:] * slopes[:, :, None]
    per_view = torch.cat([charts.mT.flatten(2), slopes[..., :2]], -1).flatten(0, 1)
    in_view = face + len(planes) * torch.arange(views, device=face.device)[:, None, None]
    by_u, by_v, offset, slope = _look_up(per_view, in_view).split(2)
    colour, mark_colour, spacing, size, contrast = _look_up(materials, face).split([3, 3, 2, 2, 1])

    u, v, _ = pixel_grid(height, width, inverse)
    position = (by_u * u + by_v * v + offset) / inverse  # (2, V, H, W) in metres
    footprint = torch.hypot(by_u - position * slope[0], by_v - position * slope[1]) / inverse
    footprint = footprint.clamp(min=1e-3)
    marked = stripes(position, footprint, spacing, size)
    # Each material reads another part of the noise, so that equal shapes do not look alike.
    noise = grain(position + 100 * spacing + 300 * contrast, (footprint[0] * footprint[1]).sqrt())
    return colour.lerp(mark_colour, marked[0] * marked[1]) * (1 + contrast * noise)


def _look_up(table: Tensor, rows: Tensor) -> Tensor:
    """Read a table (N, C) at rows (V, H, W), giving (C, V, H, W)."""
    index = rows.reshape(1, -1).expand(table.shape[1], -1)
    return table.T.contiguous().gather(1, index).unflatten(1, rows.shape)


def _sky(scene: Scene, world_from_pixel: Tensor, height: int, width: int) -> Tensor:
    """The sky's colour (3, V, H, W), which depends only on the direction of each ray."""
    x, y, z = torch.einsum(
        "vij,jhw->ivhw", world_from_pixel[:, :3, :3], pixel_grid(height, width, world_from_pixel)
    )
    horizon, zenith = x.new_tensor([scene.horizon, scene.zenith])[..., None, None, None]
    return horizon.lerp(zenith, (-2.5 * y / torch.hypot(x, z).clamp(min=1e-6)).clamp(0, 1))
