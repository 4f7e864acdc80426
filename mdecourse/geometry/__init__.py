"""Cameras, poses, projection and the warp. The conventions are in `docs/conventions.md`."""

from mdecourse.geometry.cameras import (
    check_intrinsics,
    crop_intrinsics,
    depth_from_disparity,
    flip_intrinsics,
    focal_in_pixels,
    intrinsics,
    resize_intrinsics,
)
from mdecourse.geometry.distortion import distort, distort_image, undistort, undistort_image
from mdecourse.geometry.flow import (
    flow_from_depth,
    follow_flow,
    rebuild_left,
    resize_disparity,
    resize_flow,
)
from mdecourse.geometry.ground import camera_height, ground_scale, surface_normals
from mdecourse.geometry.kinds import Kind, Prediction
from mdecourse.geometry.poses import (
    flip_pose,
    invert_pose,
    make_pose,
    negate_x,
    pose_from_motion,
    rotation_from_axis_angle,
    transform,
)
from mdecourse.geometry.projection import (
    backproject,
    pixel_grid,
    project,
    reproject,
    scale_from_length,
)
from mdecourse.geometry.resampling import (
    resize_depth,
    resize_image,
    resize_predicted,
    sample_at,
    warp,
)
from mdecourse.geometry.scans import depth_from_points, depth_from_scan, shrink_sparse

__all__ = [
    "Kind",
    "Prediction",
    "backproject",
    "camera_height",
    "check_intrinsics",
    "crop_intrinsics",
    "depth_from_disparity",
    "depth_from_points",
    "depth_from_scan",
    "distort",
    "distort_image",
    "flip_intrinsics",
    "flip_pose",
    "flow_from_depth",
    "focal_in_pixels",
    "follow_flow",
    "ground_scale",
    "intrinsics",
    "invert_pose",
    "make_pose",
    "negate_x",
    "pixel_grid",
    "pose_from_motion",
    "project",
    "rebuild_left",
    "reproject",
    "resize_depth",
    "resize_disparity",
    "resize_flow",
    "resize_image",
    "resize_intrinsics",
    "resize_predicted",
    "rotation_from_axis_angle",
    "sample_at",
    "scale_from_length",
    "shrink_sparse",
    "surface_normals",
    "transform",
    "undistort",
    "undistort_image",
    "warp",
]
