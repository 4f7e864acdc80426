"""The file formats of KITTI raw: calibration, LiDAR scans and split lists."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from mdecourse.errors import UserError
from mdecourse.geometry import check_intrinsics, make_pose

MAX_TEXT = 20_000_000  # Bytes. The longest published split list has about 4 million.


@dataclass(frozen=True)
class Calibration:
    """The rectified colour cameras of one recording day, in float64."""

    size: tuple[int, int]  # Height and width of the released images.
    K: Tensor  # (3, 3), the same for both cameras
    left_from_reference: Tensor  # (4, 4), from the unrectified grey camera 0
    right_from_left: Tensor  # (4, 4)


def read_calibration(day: Path) -> Calibration:
    """Read `calib_cam_to_cam.txt` in the folder of a recording day."""
    path = day / "calib_cam_to_cam.txt"
    left, right, rectify, size = _matrices(
        path, P_rect_02=(3, 4), P_rect_03=(3, 4), R_rect_00=(3, 3), S_rect_02=(2,)
    )
    K, (width, height) = left[:, :3], size.int().tolist()
    try:
        check_intrinsics(K, (height, width))
    except UserError as error:
        raise UserError(f"{path}, P_rect_02: {error}") from None
    # P = K [I | t], where t is the camera's offset from the rectified reference camera.
    to_left, to_right = (torch.linalg.solve(K, P[:, 3]) for P in (left, right))
    right_from_left = make_pose(torch.eye(3).to(K), to_right - to_left)
    return Calibration((height, width), K, make_pose(rectify, to_left), right_from_left)


def read_lidar_pose(day: Path) -> Tensor:
    """Read `calib_velo_to_cam.txt` as the pose reference_from_lidar (4, 4)."""
    return make_pose(*_matrices(day / "calib_velo_to_cam.txt", R=(3, 3), T=(3,)))


def read_scan(path: Path) -> Tensor:
    """Read a LiDAR scan as points (3, N) in metres: x forward, y left, z up."""
    if (size := path.stat().st_size) % 16 or not size:
        raise UserError(f"{path} is cut short: a scan has 16 bytes a point, and this has {size}.")
    return torch.from_numpy(np.fromfile(path, "<f4")).view(-1, 4)[:, :3].T.double()


def read_split(path: Path) -> list[tuple[str, int]]:
    """Read lines `<day>/<drive> <frame> l` as (drive name, frame)."""
    frames = []
    for number, line in enumerate(_lines(path), 1):
        match line.split():
            case []:
                continue
            case [drive, frame, "l"] if frame.isdecimal():
                frames.append((drive.replace("\\", "/").rstrip("/").split("/")[-1], int(frame)))
            case _:
                raise UserError(
                    f"{path}, line {number}: expected '<day>/<drive> <frame> l', "
                    f"found {line[:80]!r}."
                )
    if not frames:
        raise UserError(f"{path} lists no frame. Fill it in, or remove it.")
    return frames


def _lines(path: Path) -> list[str]:
    try:
        if path.stat().st_size > MAX_TEXT:
            raise UserError(f"{path} is over {MAX_TEXT // 10**6} MB, too large to be what it says.")
        return path.read_text(encoding="utf-8-sig").splitlines()
    except FileNotFoundError:
        raise UserError(
            f"{path} is missing. Unpack KITTI's {path.parent.name}_calib.zip beside the drives."
        ) from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None


def _matrices(path: Path, **shapes: tuple[int, ...]) -> list[Tensor]:
    """Read the named matrices from lines `key: numbers`."""
    entries = [line.partition(":") for line in _lines(path)]
    matrices = []
    for name, shape in shapes.items():
        found = {tuple(text.split()) for key, _, text in entries if key.strip() == name}
        if len(found) != 1:
            problem = "different lines" if found else "no line"
            raise UserError(f"{path} has {problem} for '{name}:'.")
        (words,) = found
        try:
            matrix = np.asarray_chkfinite(words, dtype=float).reshape(shape)
        except ValueError:
            raise UserError(
                f"{path}: {name} must be {np.prod(shape)} numbers, with decimal points and "
                f"spaces between them; found {' '.join(words)[:80]!r}."
            ) from None
        matrices.append(torch.from_numpy(matrix))
    return matrices
