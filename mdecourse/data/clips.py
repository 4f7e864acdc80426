"""A video, or a folder of its frames, behind one interface."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor

from mdecourse.data import images, videos
from mdecourse.data.images import Size
from mdecourse.errors import UserError

MAX_FRAMES = 10_000  # Five and a half minutes, at 30 a second.
BLACK = 0.07  # No pixel of a bar is brighter.


@dataclass(frozen=True)
class Clip:
    """Frames that are decoded one at a time, as they are asked for."""

    count: int
    full: Size  # Of a frame, upright.
    focal: float | None  # In pixels, if the first frame's EXIF has it.
    read: Callable[[Size, int], Iterator[Tensor]]  # Every so many whole frames, at a given size.
    bars: Size = (0, 0)  # Black pixels above and below, and to the left and right.

    @property
    def size(self) -> Size:
        """Of a frame without its bars."""
        return self.full[0] - 2 * self.bars[0], self.full[1] - 2 * self.bars[1]

    def frames(self, size: Size) -> Iterator[Tensor]:
        """Each frame without its bars, as (3, H, W) in [0, 1], stretched to `size`."""
        top, left = (round(self.bars[k] * size[k] / self.size[k]) for k in (0, 1))
        for frame in self.read((size[0] + 2 * top, size[1] + 2 * left), 1):
            yield frame[:, top : top + size[0], left : left + size[1]]


def open_clip(path: Path | str) -> Clip:
    """Open a video, or the pictures in a folder in the order of their names."""
    path = Path(path)
    if not path.exists():
        raise UserError(f"There is no file or folder {path}.")
    if not path.is_dir() and path.suffix.lower() in images.SUFFIXES:
        raise UserError(f"{path} is one picture. Give a video, or the folder of all the frames.")
    clip = _folder(path) if path.is_dir() else _video(path)
    if clip.count > MAX_FRAMES:
        raise UserError(f"{path} has {clip.count:,} frames. Trim it to {MAX_FRAMES:,} at most.")
    if clip.count < 3:
        raise UserError(f"{path} has only {clip.count} of the three frames that are needed.")
    return replace(clip, bars=_bars(clip))


def _bars(clip: Clip) -> Size:
    """Editors pad a video evenly on both sides. A network would take that for part of the scene."""
    lit = reduce(torch.maximum, clip.read((256, 256), max(clip.count // 8, 1))).amax(0) > BLACK
    if not lit.any():
        return 0, 0
    bars = []
    for side, lines in zip(clip.full, (lit.any(1), lit.any(0)), strict=True):
        dark = int((lines | lines.flip(0)).nonzero()[0])
        bars.append(math.ceil(side * (dark + 1) / 256) if 2 < dark < 100 else 0)
    return bars[0], bars[1]


def _video(path: Path) -> Clip:
    def frames(size: Size, every: int) -> Iterator[Tensor]:
        return (frame.image(size) for frame in islice(videos.read_frames(path), 0, None, every))

    return Clip(videos.count_frames(path), next(videos.read_frames(path)).size, None, frames)


def _folder(folder: Path) -> Clip:
    if not (files := images.pictures_in(folder)):
        inside = sorted(one.name for one in folder.iterdir() if one.is_dir())[:5]
        hint = f" Did you mean a folder in it: {', '.join(inside)}?" * bool(inside)
        raise UserError(f"{folder} holds no picture.{hint}")
    full = images.read_picture(files[0], (8, 8))[1]

    def frames(size: Size, every: int) -> Iterator[Tensor]:
        for file in files[::every]:
            picture, own = images.read_picture(file, size)
            if not math.isclose(own[0] / own[1], full[0] / full[1], rel_tol=0.01):
                raise UserError(
                    f"{file} is {own[1]} x {own[0]} pixels, and {files[0].name} is {full[1]} x "
                    f"{full[0]}. Keep only the frames of one camera in the folder."
                )
            yield picture / 255

    return Clip(len(files), full, images.read_focal(files[0]), frames)
