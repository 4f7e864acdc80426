"""A scene as plain data. Lengths are metres and angles radians.

The world's axes are those of a level camera: x right, y down, z along the road. The ground is
y = 0, so whatever stands on it has negative y.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from mdecourse.geometry import make_pose, rotation_from_axis_angle

Triple = tuple[float, float, float]


@dataclass
class Material:
    """A colour, a grid of rectangular marks on it (windows, road paint, slabs), and grain."""

    colour: Triple
    grain: float = 0.15  # Relative contrast of the random texture; 0 is a blank surface.
    mark_colour: Triple = (0, 0, 0)
    mark_spacing: tuple[float, float] = (1, 1)  # Across the face, then down or along it.
    mark_size: tuple[float, float] = (0, 0)


@dataclass
class Solid:
    """One of `shapes.SHAPES`, stretched to `size` and placed relative to its thing."""

    shape: str
    centre: Triple
    size: Triple
    material: Material


@dataclass
class Thing:
    """An object that stands at (x, z), turned by `yaw` towards the right."""

    label: str
    x: float
    z: float
    solids: list[Solid]
    yaw: float = 0


@dataclass
class Camera:
    """The left camera of a stereo rig on a car, at frame 0, and how it moves in each frame."""

    x: float = 0
    height: float = 1.6
    yaw: float = 0  # Positive looks to the right.
    pitch: float = 0  # Positive looks up.
    speed: float = 0.8  # Metres a frame.
    turn: float = 0  # Radians a frame.
    focal: float = 0.58  # In image widths, so that a scene has no resolution of its own.
    baseline: float = 0.54

    def world_from_camera(self, frames: Sequence[float], right: bool = False) -> Tensor:
        """Return the poses (T, 4, 4) of the left or right camera at the given frame numbers."""
        time = torch.tensor(frames, dtype=torch.float32)
        # On a circular arc, the chord points half-way between the first and the last heading.
        chord = self.speed * time * torch.sinc(self.turn * time / (2 * torch.pi))
        bearing = self.yaw + self.turn * time / 2
        level = torch.full_like(time, -self.height)
        position = torch.stack([self.x + chord * bearing.sin(), level, chord * bearing.cos()], -1)
        tilt = rotation_from_axis_angle(torch.tensor([self.pitch, 0.0, 0.0]))
        rotation = yaw_rotation(self.yaw + self.turn * time) @ tilt
        return make_pose(rotation, position + right * self.baseline * rotation[..., 0])


@dataclass
class Scene:
    """All that `render` needs. Edit any field and render again."""

    things: list[Thing]
    camera: Camera
    sun: Triple = (0.4, -0.8, -0.4)  # The direction towards it.
    horizon: Triple = (0.85, 0.88, 0.92)
    zenith: Triple = (0.35, 0.55, 0.85)


def yaw_rotation(yaw: Tensor) -> Tensor:
    """Return rotations (N, 3, 3) about the vertical by angles (N,)."""
    return rotation_from_axis_angle(yaw[:, None] * yaw.new_tensor([0, 1, 0]))
