"""The camera's path through one shot, from matched corners and predicted depth."""

import math
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from mdecourse.classic.slam.bundle import Bundle, Sightings, adjust, carry, lift, locate, misses
from mdecourse.classic.slam.keyframes import Matches, Shot
from mdecourse.geometry import intrinsics, invert_pose, resize_intrinsics, sample_at
from mdecourse.metrics import chain

# A straight drive says nothing about the focal length. This holds it near its first guess then.
FOCAL_STIFFNESS = 3e3
MISS = 1.5  # Pixels. A corner that misses its match by more is not believed.
TRAVEL = 0.004  # The parallax, as a share of the diagonal, that shows that the camera travelled.


@dataclass(frozen=True)
class Path:
    """A shot of F frames, N of them keyframes."""

    world_from_camera: Tensor  # (F, 4, 4)
    keyframes: list[int]  # Positions among the F.
    passed: list[int]  # Those among the N that the camera travelled both to and from.
    focal: float  # In pixels of the frames that were followed.
    K: Tensor  # (3, 3) of the depth maps
    scales: Tensor  # (N,) what brings each predicted map to the path's unit
    typical_depth: float  # Of the corners that show parallax.

    def source_from_target(self, sources: list[int], target: int) -> Tensor:
        """(S, 4, 4), between keyframes that are counted from 0 to N - 1."""
        poses = self.world_from_camera[[self.keyframes[one] for one in [target, *sources]]]
        return (invert_pose(poses[1:]) @ poses[0]).float()

    def scaled(self, factor: float) -> "Path":
        """The same path, with all lengths times `factor`."""
        poses = self.world_from_camera.clone()
        poses[:, :3, 3] *= factor
        typical = factor * self.typical_depth
        return replace(
            self, world_from_camera=poses, scales=factor * self.scales, typical_depth=typical
        )

    def placed(self, new_from_old: Tensor) -> "Path":
        """The same path in another world."""
        return replace(self, world_from_camera=new_from_old @ self.world_from_camera)


def step_length(triangulated: Tensor, predicted: Tensor) -> Tensor:
    """How far the camera moved: the median ratio of two opinions of the same corners' depth.

    Args:
        triangulated: (N,) from two views, taking the step between them as 1; 0 where unknown.
        predicted: (N,) from a network, in metres.

    Returns:
        The step's length in metres, as a tensor with one number.
    """
    known = triangulated > 0
    return (predicted[known] / triangulated[known]).median()


def find_path(
    shot: Shot, depths: Tensor, K: Tensor, focal_known: bool = True, steps: int = 30
) -> Path:
    """Locate each keyframe by the depth of the last, adjust them all, then locate the rest.

    The world is the first camera, and the unit is that of the first depth map.

    Args:
        shot: From `follow`.
        depths: (N, 1, h, w) for its keyframes. Each may have a scale of its own.
        K: (3, 3) of the frames that were followed, centred, with square pixels.
        focal_known: If not, the focal length in K is only where the search begins.
        steps: The most that bundle adjustment may take.
    """
    corners, still = _Corners(shot, depths, K), torch.eye(4, dtype=torch.float64)[None]
    bundle = Bundle(still, still.new_zeros(1), still.new_zeros(0), K[0, 0].item())
    passed, typical = list[int](), 1.0
    if shot.links:
        seen = corners.sightings()
        stiffness = 1e12 if focal_known else FOCAL_STIFFNESS
        bundle = adjust(_first_guess(seen, bundle.focal), seen, stiffness, steps)
        passed, typical = _travel(bundle, seen, TRAVEL * math.hypot(*corners.size))

    poses = dict(zip(shot.keyframes, invert_pose(bundle.camera_from_world), strict=True))
    for first in range(0, len(shot.between), 200):
        some = shot.between[first : first + 200]
        points = torch.cat([corners.points(one, bundle) for one in some])
        camera = torch.repeat_interleave(torch.tensor([len(one.here) for one in some]))
        pixels = torch.cat([one.there for one in some]) - corners.centre
        moves = invert_pose(locate(points, pixels, camera, bundle.focal))
        poses |= {one.away: poses[one.home] @ move for one, move in zip(some, moves, strict=True)}
    for frame in shot.frames[1:]:  # One that was lost stays where the camera was last seen.
        poses.setdefault(frame, poses[frame - 1])
    return Path(
        torch.stack([poses[frame] for frame in shot.frames]),
        [frame - shot.frames.start for frame in shot.keyframes],
        passed,
        bundle.focal,
        resize_intrinsics(intrinsics(bundle.focal, corners.size), corners.size, depths.shape[2:]),
        bundle.log_scale.exp().float(),
        typical,
    )


class _Corners:
    """The corners of a shot's keyframes, numbered, with the depth that the network gives them."""

    def __init__(self, shot: Shot, depths: Tensor, K: Tensor) -> None:
        self.links, self.depths, self.centre = shot.links, depths, K[:2, 2].double()
        self.size = [round(2 * side + 1) for side in self.centre.flip(0).tolist()]
        self.number = {frame: index for index, frame in enumerate(shot.keyframes)}
        names = torch.cat([torch.zeros(0, dtype=torch.long), *map(self.names, shot.links)])
        self.known, self.point = names.unique(return_inverse=True)

    def names(self, matches: Matches) -> Tensor:
        """One number for each corner, whichever frame it is matched with."""
        column, row = matches.here.long().T
        return (self.number[matches.home] * self.size[0] + row) * self.size[1] + column

    def guess(self, frame: int, pixels: Tensor) -> Tensor:
        """The network's log depth (N,) at pixels (N, 2) of a keyframe."""
        depth = self.depths[self.number[frame], None]
        shrink = torch.tensor([depth.shape[3] / self.size[1], depth.shape[2] / self.size[0]])
        where = ((pixels + 0.5) * shrink - 0.5).T[None, :, None]
        return sample_at(depth, where)[0].flatten().double().log()

    def sightings(self) -> Sightings:
        counts = torch.tensor([len(one.here) for one in self.links])
        ends = torch.tensor([[self.number[m.home], self.number[m.away]] for m in self.links])
        home, away = ends.repeat_interleave(counts, 0).T
        here = torch.cat([m.here for m in self.links]) - self.centre
        there = torch.cat([m.there for m in self.links]) - self.centre
        guesses = [[self.guess(m.home, m.here), self.guess(m.away, m.there)] for m in self.links]
        return Sightings(
            home, away, self.point, here, there, torch.cat([torch.stack(two, 1) for two in guesses])
        )

    def points(self, matches: Matches, bundle: Bundle) -> Tensor:
        """(N, 3) in their home: at the adjusted depth if they have one, or else the network's."""
        log_depth = self.guess(matches.home, matches.here)
        log_depth += bundle.log_scale[self.number[matches.home]]
        if len(self.known):
            names = self.names(matches)
            place = torch.searchsorted(self.known, names).clamp(max=len(self.known) - 1)
            log_depth = bundle.log_depth[place].where(self.known[place] == names, log_depth)
        return lift(matches.here - self.centre, log_depth.exp(), bundle.focal)


def _first_guess(seen: Sightings, focal: float) -> Bundle:
    """Chain the steps that the predicted depth implies, handing its scale from frame to frame."""
    onward = seen[seen.away == seen.home + 1]
    points = lift(onward.here, onward.guesses[:, 0].exp(), focal)
    steps = locate(points, onward.there, onward.home, focal)
    drift = carry(steps[onward.home], points)[:, 2].log() - onward.guesses[:, 1]
    drifts = [one.nanmedian().nan_to_num() for one in drift.split(onward.home.bincount().tolist())]
    log_scale = torch.stack([drift.new_zeros(()), *drifts]).cumsum(0)
    steps[:, :3, 3] *= log_scale[:-1, None].exp()
    log_depth = drift.new_zeros(int(seen.point.max()) + 1)
    log_depth[seen.point] = seen.guesses[:, 0] + log_scale[seen.home]
    return Bundle(invert_pose(chain(steps)), log_scale, log_depth, focal)


def _travel(bundle: Bundle, seen: Sightings, least: float) -> tuple[list[int], float]:
    """`Path.passed` and `Path.typical_depth`, from the corners with `least` pixels of parallax."""
    turns = bundle.camera_from_world.clone()
    turns[:, :3, 3] = 0
    fits = misses(bundle, seen)[:, :2].norm(dim=1) < MISS
    near = fits & (
        misses(replace(bundle, camera_from_world=turns), seen)[:, :2].norm(dim=1) > least
    )
    step, adjacent = seen.home.minimum(seen.away), (seen.away - seen.home).abs() == 1
    voters = step[adjacent].bincount()
    travelled = step[adjacent & near].bincount(minlength=len(voters)) > voters / 4
    passed = (travelled[:-1] & travelled[1:]).nonzero()[:, 0] + 1
    return passed.tolist(), bundle.log_depth[seen.point[near]].median().exp().item()
