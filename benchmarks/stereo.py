"""Compare the course's stereo matcher with OpenCV's semi-global one, for errors and for time.

    python benchmarks/stereo.py                Motorcycle, which ships with scikit-image
    python benchmarks/stereo.py DATA_FOLDER    its middlebury/, and kitti_raw/ with kitti_depth/

A pixel is bad when it is off by more than 2 px (3 px on KITTI), counted over all pixels with a
known disparity, occluded ones included.
"""

import argparse
import math
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import skimage.data
import skimage.io
import torch
from torch import Tensor

from mdecourse.classic import stereo


class Scene(NamedTuple):
    """A rectified pair of (H, W, 3) uint8 RGB images, and its (H, W) disparity in pixels."""

    name: str
    left: np.ndarray
    right: np.ndarray
    truth: np.ndarray  # inf where unknown
    disparities: int  # how many to search, from 0
    threshold: float = 2

    def arguments(self) -> tuple[Tensor, Tensor, int]:
        """The scene as `stereo.match` takes it."""
        pair = torch.from_numpy(np.stack([self.left, self.right])).permute(0, 3, 1, 2) / 255
        left, right = pair.contiguous().split(1)
        return left, right, self.disparities - 1

    def bad_percent(self, disparity: Tensor) -> float:
        """Score a (1, 1, H, W) disparity map."""
        truth = torch.from_numpy(self.truth)[None, None]
        return 100 * stereo.bad_pixels(disparity, truth, self.threshold)


def motorcycle() -> Scene:
    """The one real pair that needs no download."""
    left, right, truth = skimage.data.stereo_motorcycle()
    return Scene("Motorcycle", left, right, truth, 70)


def middlebury(data: Path) -> Iterator[Scene]:
    """Every MiddEval3 scene with ground truth under `data`/middlebury."""
    for path in sorted(data.glob("middlebury/**/disp0GT.pfm")):
        left, right = (skimage.io.imread(path.with_name(f"im{i}.png")) for i in (0, 1))
        # Read by hand: cv2.imread applies the header's scale, of which only the sign has a meaning.
        _, _, scale, values = path.read_bytes().split(b"\n", 3)
        truth = np.frombuffer(values, "<f4" if float(scale) < 0 else ">f4").reshape(left.shape[:2])
        count = re.findall(r"ndisp=\s*(\d+)", path.with_name("calib.txt").read_text())[0]
        yield Scene(path.parent.name, left, right, truth[::-1].astype(np.float32), int(count))


def kitti(data: Path) -> Iterator[Scene]:
    """Every pair in `data`/kitti_raw that has improved ground truth in `data`/kitti_depth."""
    for path in sorted(data.glob("kitti_depth/*/*/proj_depth/groundtruth/image_02/*.png")):
        drive = path.parents[3].name
        day = data / "kitti_raw" / drive[:10]
        images = [day / drive / f"image_0{i}" / "data" / path.name for i in (2, 3)]
        if not all(image.exists() for image in images):
            continue
        # The fourth entry of a projection matrix is -focal * (the camera's x).
        shifts = re.findall(
            r"P_rect_0[23]:(?: (\S+)){4}", (day / "calib_cam_to_cam.txt").read_text()
        )
        with np.errstate(divide="ignore"):
            truth = (float(shifts[0]) - float(shifts[1])) / (skimage.io.imread(path) / 256)
        left, right = map(skimage.io.imread, images)
        yield Scene(f"{drive[17:21]}/{int(path.stem)}", left, right, truth, 128, threshold=3)


def opencv_raw(scene: Scene) -> np.ndarray:
    """OpenCV's (H, W) disparity in sixteenths of a pixel, negative in its holes."""
    count = 16 * math.ceil(scene.disparities / 16)
    matcher = cv2.StereoSGBM.create(
        numDisparities=count,
        blockSize=3,
        P1=216,
        P2=864,
        preFilterCap=63,
        uniquenessRatio=10,
        speckleWindowSize=100,
        speckleRange=2,
        mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY,
    )
    # OpenCV gives up on the first `count` columns, so those had better be padding.
    left, right = (
        cv2.copyMakeBorder(image, 0, 0, count, 0, cv2.BORDER_REPLICATE)
        for image in (scene.left, scene.right)
    )
    return matcher.compute(left, right)[:, count:]


def opencv_dense(raw: np.ndarray) -> Tensor:
    """Turn the result of `opencv_raw` into (1, 1, H, W) pixels, with its holes filled like ours."""
    disparity = torch.from_numpy(raw)[None, None] / 16
    return stereo.fill_holes(disparity, disparity > 0)


def measure(scene: Scene, repeats: int = 5) -> list[float]:
    """Bad pixels in percent (ours, OpenCV's), then best times in milliseconds (the same).

    The two take turns, so that a busy machine slows both. Filling OpenCV's holes is not timed.
    """
    arguments = scene.arguments()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        ours = stereo.match(*arguments)
        middle = time.perf_counter()
        theirs = opencv_raw(scene)
        times.append((middle - start, time.perf_counter() - middle))
    errors = [scene.bad_percent(ours), scene.bad_percent(opencv_dense(theirs))]
    return [*errors, *1000 * np.min(times, axis=0)]


def report(title: str, scenes: list[Scene]) -> None:
    """Print a row for each scene, and their mean."""
    print(f"\n{title:<14}{'bad %':>8}{'OpenCV':>8}{'ms':>8}{'OpenCV':>8}{'ratio':>8}")
    rows = {scene.name: measure(scene) for scene in scenes}
    if len(rows) > 1:
        rows["Mean"] = list(np.mean(list(rows.values()), axis=0))
    for name, row in rows.items():
        print(f"{name:<14}" + "".join(f"{value:8.1f}" for value in [*row, row[2] / row[3]]))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", nargs="?", type=Path, metavar="DATA_FOLDER")
    data = parser.parse_args().data
    if data is None:
        sets = {"Middlebury": [motorcycle()]}
    else:
        sets = {"Middlebury": list(middlebury(data)), "KITTI": list(kitti(data))}
    if not any(sets.values()):
        parser.error(f"{data} has neither middlebury/ nor kitti_raw/ with kitti_depth/")
    print(f"torch {torch.__version__}, threads: {torch.get_num_threads()}")
    print(f"OpenCV {cv2.__version__}, threads: {cv2.getNumThreads()}")
    for title, scenes in sets.items():
        if scenes:
            report(title, scenes)


if __name__ == "__main__":
    main()
