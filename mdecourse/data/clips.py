"""A video, or a folder of its frames, behind one interface."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from torch import Tensor

from mdecourse.data import images, videos
from mdecourse.data.images import Size
from mdecourse.errors import UserError

MAX_FRAMES = 10_000  # Five and a half minutes, at 30 a second.


@dataclass(frozen=True)
class Clip:
    """Nothing is decoded until `frames` is called."""

    count: int
    size: Size  # Upright.
    focal: float | None  # In pixels, if the first frame's EXIF has it.
    frames: Callable[[Size], Iterator[Tensor]]  # Yields (3, H, W) in [0, 1], at the given size.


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
    return clip


def _video(path: Path) -> Clip:
    def frames(size: Size) -> Iterator[Tensor]:
        return (frame.image(size) for frame in videos.read_frames(path))

    return Clip(videos.count_frames(path), next(videos.read_frames(path)).size, None, frames)


def _folder(folder: Path) -> Clip:
    if not (files := images.pictures_in(folder)):
        inside = sorted(one.name for one in folder.iterdir() if one.is_dir())[:5]
        hint = f" Did you mean a folder in it: {', '.join(inside)}?" * bool(inside)
        raise UserError(f"{folder} holds no picture.{hint}")
    full = images.read_picture(files[0], (8, 8))[1]

    def frames(size: Size) -> Iterator[Tensor]:
        for file in files:
            picture, own = images.read_picture(file, size)
            if not math.isclose(own[0] / own[1], full[0] / full[1], rel_tol=0.01):
                raise UserError(
                    f"{file} is {own[1]} x {own[0]} pixels, and {files[0].name} is {full[1]} x "
                    f"{full[0]}. Keep only the frames of one camera in the folder."
                )
            yield picture / 255

    return Clip(len(files), full, images.read_focal(files[0]), frames)
