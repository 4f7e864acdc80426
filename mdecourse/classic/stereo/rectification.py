"""Turning two calibrated cameras until every point lies on the same row in both images.

The construction is that of Fusiello, Trucco and Verri (2000). It assumes no lens distortion.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from mdecourse.errors import UserError
from mdecourse.geometry import check_intrinsics, invert_pose, make_pose, warp
from mdecourse.geometry.precision import full_precision


@dataclass(frozen=True)
class Rectified:
    """A batch of rectified pairs, whose depth is `K[0, 0] * baseline / (disparity + offset)`."""

    left: Tensor  # (B, C, H, W)
    right: Tensor  # (B, C, H, W)
    left_valid: Tensor  # (B, 1, H, W) bool: False where the original camera saw nothing
    right_valid: Tensor  # (B, 1, H, W) bool
    K: Tensor  # (B, 3, 3) of the left camera
    baseline: Tensor  # (B,) in the unit of the pose
    offset: Tensor  # (B,) pixels: how far right of the left camera's the right principal point lies
    rectified_from_left: Tensor  # (B, 4, 4): a pure rotation


def rectifying_rotation(right_centre: Tensor) -> Tensor:
    """Find the orientation that two cameras must share for their rows to run along the baseline.

    The new x axis points at the right camera. The new y axis is at right angles to it and to the
    left camera's old forward axis, (0, 0, 1). The new z axis completes a right-handed frame.

    Args:
        right_centre: (B, 3) position of the right camera in the left camera's frame, in metres.

    Returns:
        (B, 3, 3) rotations rectified_from_left, whose rows are the new x, y and z as unit vectors.
    """
    forward = right_centre.new_tensor([0, 0, 1]).expand_as(right_centre)
    x = F.normalize(right_centre, dim=1)
    y = F.normalize(torch.linalg.cross(forward, x), dim=1)
    return torch.stack([x, y, torch.linalg.cross(x, y)], dim=1)


def turn_camera(
    image: Tensor, new_from_old: Tensor, K: Tensor, new_K: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """Show what a camera would have seen if it had been turned about its own centre.

    Args:
        image: (B, C, H, W) floats.
        new_from_old: (B, 3, 3) rotations.
        K: (B, 3, 3) of the camera that took the image.
        new_K: (B, 3, 3) of the turned camera, if it differs.

    Returns:
        The new image (B, C, H, W), and a boolean mask (B, 1, H, W) of the pixels that the old one
        covers.
    """
    old_from_new = make_pose(new_from_old.mT, torch.zeros_like(new_from_old[..., 0]))
    # With no translation, all the points along a ray land on one pixel, so any depth will do.
    any_depth = torch.ones_like(image[:, :1])
    return warp(image, any_depth, old_from_new, K if new_K is None else new_K, source_K=K)


@full_precision
def rectify(
    left: Tensor,
    right: Tensor,
    right_from_left: Tensor,
    K: Tensor,
    right_K: Tensor | None = None,
    rotation: Callable[[Tensor], Tensor] = rectifying_rotation,
) -> Rectified:
    """Turn both cameras to one orientation, with their rows along the baseline.

    Both then have the left camera's K, except that the right one keeps the column of its own
    principal point, so that its picture is not pushed out of the frame.

    Args:
        left: (B, C, H, W) floats.
        right: The same shape.
        right_from_left: (B, 4, 4) poses, from the calibration of the rig.
        K: (B, 3, 3) of the left camera, in pixels.
        right_K: (B, 3, 3) of the right camera, if it differs.
        rotation: A function to use in place of `rectifying_rotation`.

    Raises:
        UserError: The shapes are not as above, or the right camera is not to the right.
    """
    right_K = K if right_K is None else right_K
    _check(left, right, right_from_left, K, right_K)
    left_from_right = invert_pose(right_from_left)
    right_centre = left_from_right[:, :3, 3]
    if not (right_centre[:, 0] > right_centre[:, 1:].norm(dim=1)).all():
        raise UserError(
            "The right camera must lie within 45 degrees of the left camera's x axis. Are the "
            "cameras swapped, or is the pose left_from_right?"
        )
    from_left = rotation(right_centre)
    from_right = from_left @ left_from_right[:, :3, :3]
    new_right_K = K.clone()
    new_right_K[:, 0, 2] = right_K[:, 0, 2]

    left, left_valid = turn_camera(left, from_left, K)
    right, right_valid = turn_camera(right, from_right, right_K, new_right_K)
    return Rectified(
        left,
        right,
        left_valid,
        right_valid,
        K,
        baseline=right_centre.norm(dim=1),
        offset=right_K[:, 0, 2] - K[:, 0, 2],
        rectified_from_left=make_pose(from_left, torch.zeros_like(right_centre)),
    )


def _check(left: Tensor, right: Tensor, pose: Tensor, K: Tensor, right_K: Tensor) -> None:
    if left.ndim != 4 or left.shape != right.shape:
        raise UserError(
            f"The images are {tuple(left.shape)} and {tuple(right.shape)}. "
            "Give both the same shape, (B, C, H, W)."
        )
    if not (left.is_floating_point() and right.is_floating_point()):
        raise UserError(f"The images are {left.dtype} and {right.dtype}. Give floats: x / 255.")
    for name, matrix, side in [("right_from_left", pose, 4), ("K", K, 3), ("right_K", right_K, 3)]:
        if matrix.shape != (len(left), side, side) or not matrix.isfinite().all():
            raise UserError(
                f"{name} is {tuple(matrix.shape)}. "
                f"Give finite matrices of shape {(len(left), side, side)}, one for each pair."
            )
    for camera in (K, right_K):
        check_intrinsics(camera, left.shape[-2:])
