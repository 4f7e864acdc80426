"""Mapping a clip with predicted depth as a prior: keyframes, a path, a depth filter and a map."""

from mdecourse.classic.slam.filtering import filter_depth, flip_belief, measure_depth, update_belief
from mdecourse.classic.slam.keyframes import Shot, follow
from mdecourse.classic.slam.maps import Cloud, fuse, voxel_means
from mdecourse.classic.slam.odometry import Path, find_path, step_length

__all__ = [
    "Cloud",
    "Path",
    "Shot",
    "filter_depth",
    "find_path",
    "flip_belief",
    "follow",
    "fuse",
    "measure_depth",
    "step_length",
    "update_belief",
    "voxel_means",
]
