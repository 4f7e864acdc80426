"""Following corners through a clip: which frames are worth keeping, and where it is cut."""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor

from mdecourse.classic.sfm import fit_rotation, match_corners, ransac, to_rays, transfer_distance
from mdecourse.geometry import resize_image

# Distances are shares of the picture's diagonal.
PARALLAX = 0.012  # A frame is a keyframe once its corners have moved so far, turning apart, ...
SWEEP = 0.08  # ... or so far in all, ...
FADED = 0.5  # ... or once only this share of them is still found.
STILL = 0.5  # Pixels. A corner that moves less has stayed put.
REACH = 2  # Keyframes are matched with so many before and after them.
FEWEST, SPREAD = 20, 9  # Two frames show one place if so many matches lie in so many of 64 cells.
SUDDEN = 0.3  # But not if they are under this share of those that the frame before had.
PATIENCE = 6  # So many frames in a row may be blurred or hidden, before it counts as a cut.


class Matches(NamedTuple):
    """Corners of the frame `home` that are seen again in the frame `away`."""

    home: int
    away: int
    here: Tensor  # (N, 2) pixels, column first
    there: Tensor  # (N, 2)


@dataclass
class Shot:
    """An unbroken part of a clip. Frames are numbered from the start of the clip."""

    frames: range
    keyframes: list[int] = field(default_factory=list)
    pictures: list[Tensor] = field(default_factory=list)  # Of the keyframes: bytes (3, h, w).
    links: list[Matches] = field(default_factory=list)  # Between keyframes, both ways.
    between: list[Matches] = field(default_factory=list)  # From a keyframe to each other frame.


def follow(frames: Iterable[Tensor], K: Tensor, keep: Sequence[int]) -> list[Shot]:
    """Cut a clip into shots, and choose their keyframes. Only a few frames are held at a time.

    Args:
        frames: Pictures (3, H, W) in [0, 1], in order.
        K: (3, 3) in pixels. A guess will do.
        keep: The height and width at which to keep the keyframes' pictures.
    """
    follower = _Follower(K, keep)
    for number, image in enumerate(frames):
        follower.add(number, image)
    while follower.lost:
        follower.cut()
    return follower.shots


class _Frame(NamedTuple):
    number: int
    image: Tensor
    grey: Tensor


class _Follower:
    def __init__(self, K: Tensor, keep: Sequence[int]) -> None:
        self.K, self.keep, self.diagonal = K, keep, 2 * math.hypot(*K[:2, 2].tolist())
        self.shots: list[Shot] = []
        self.keys: deque[_Frame] = deque(maxlen=REACH)  # The shot's latest keyframes.
        self.last: _Frame | None = None  # The latest frame that matched, if it is no keyframe.
        self.lost: list[_Frame] = []  # Those since then.
        self.most = 0  # The most matches that the latest keyframe has had.
        self.usual = 0  # Those of the latest frame that had any.
        self.fixed = torch.zeros(256)  # For each cell: how often of late a corner stayed put there.

    def add(self, number: int, image: Tensor) -> None:
        frame = _Frame(number, image, image.mean(0)[None, None])
        if not self.keys:
            self.usual = 0
            self.shots.append(Shot(range(number, number + 1)))
            return self.promote(frame, None)
        shot, matches = self.shots[-1], self.match(self.keys[-1], frame, self.usual)
        last = self.last
        if (
            matches is None
            and last is not None
            and (matches := self.match(last, frame, self.usual))
        ):
            self.promote(last, shot.between.pop())  # It is the only bridge to this frame.
        if matches is None:
            self.lost.append(frame)
            return self.cut() if len(self.lost) > PATIENCE else None
        shot.frames, self.lost = range(shot.frames.start, number + 1), []
        # A repeated frame matches nearly every corner, which is no measure for the next one.
        still = (matches.there - matches.here).norm(dim=1).median() < STILL
        self.usual = len(matches.here) // (3 if still else 1)
        self.most = max(self.most, self.usual)
        if len(matches.here) < FADED * self.most or self.has_moved(matches):
            return self.promote(frame, matches)
        shot.between.append(matches)
        self.last = frame

    def cut(self) -> None:
        """Begin a new shot with the frames that were lost."""
        waiting, self.lost = self.lost, []
        self.keys.clear()
        for frame in waiting:
            self.add(frame.number, frame.image)

    def promote(self, frame: _Frame, from_latest: Matches | None) -> None:
        shot = self.shots[-1]
        links = [from_latest, *(self.match(key, frame) for key in list(self.keys)[:-1])]
        shot.links += filter(None, [*links, *(self.match(frame, key) for key in self.keys)])
        shot.keyframes.append(frame.number)
        shot.pictures.append((255 * resize_image(frame.image, self.keep)).round().byte())
        self.keys.append(frame)
        self.last, self.most = None, 0

    def match(self, home: _Frame, away: _Frame, usual: int = 0) -> Matches | None:
        """The matches that agree on one motion, if they are enough."""
        here, there = match_corners(home.grey, away.grey)
        # A time stamp or a car's bonnet stays put while the world moves. Its place is remembered,
        # or it would pass for a still camera whenever the world is lost.
        moves = (there - here).norm(dim=1) > STILL
        cells = self.cells(here, 16)
        if len(self.cells(here[moves]).unique()) > len(self.cells(here[~moves]).unique()):
            self.fixed.lerp_((cells[~moves].bincount(minlength=256) > 0).float(), 0.3)
            keep = moves
        else:
            keep = moves | (self.fixed[cells] < 0.25)
        here, there = here[keep], there[keep]
        if len(here) < FEWEST:
            return None
        a, b = to_rays(here, self.K), to_rays(there, self.K)
        agree = ransac(a, b, 2 / self.K[0, 0].item(), most_trials=256)[1] | ~moves.any()
        if (
            agree.sum() < max(FEWEST, SUDDEN * usual)
            or len(self.cells(here[agree]).unique()) < SPREAD
        ):
            return None
        return Matches(home.number, away.number, here[agree], there[agree])

    def cells(self, pixels: Tensor, side: int = 8) -> Tensor:
        """The cell (N,) that each pixel (N, 2) is in, of a `side` x `side` grid on the picture."""
        column, row = (side * pixels / (2 * self.K[:2, 2] + 1)).long().T
        return side * row + column

    def has_moved(self, matches: Matches) -> bool:
        a, b = to_rays(matches.here, self.K), to_rays(matches.there, self.K)
        parallax = transfer_distance(fit_rotation(a[None], b[None]), a, b) * self.K[0, 0]
        sweep = (matches.there - matches.here).norm(dim=1).median()
        moved = torch.stack([parallax.quantile(0.75) / PARALLAX, sweep / SWEEP])
        return bool(moved.max() > self.diagonal)
