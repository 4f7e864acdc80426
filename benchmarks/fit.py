"""Time `mdecourse fit` with no focal length given, and score its trajectory and depth.

python benchmarks/fit.py [DATA_FOLDER] [--clips N]

DATA_FOLDER holds kitti_odometry/, of which the first sequence is used. With pycolmap installed,
COLMAP is timed on it too.
"""

import argparse
import importlib.util
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor
from torchvision.transforms.functional import to_pil_image

from mdecourse import checkpoints, data, fitting, geometry, methods, metrics, training, world
from mdecourse.classic import slam
from mdecourse.data.clips import open_clip
from mdecourse.data.images import pictures_in
from mdecourse.data.videos import write_video
from mdecourse.prediction.photos import choose_focal

FIRST_SEED = 100  # The settings were chosen on the drives 0 to 2.


def read_poses(path: Path) -> Tensor:
    poses = F.pad(torch.from_numpy(np.loadtxt(path)).view(-1, 3, 4), (0, 0, 0, 1))
    poses[:, 3, 3] = 1
    return poses


def share(poses: Tensor, true: Tensor) -> str:
    """The RMS error after a similarity alignment, over the path's length."""
    length = true[:, :3, 3].diff(dim=0).norm(dim=1).sum()
    return f"{100 * metrics.trajectory_error(poses, true) / length:.2f} %"


def by_pose_network(clip: Path, focal: float) -> Tensor:
    """The usual alternative: fine-tune both networks of `monodepth2`, given the true focal."""
    source, size = open_clip(clip), (64, 192)
    frames = torch.stack(list(source.frames(size)))
    K = geometry.resize_intrinsics(geometry.intrinsics(focal, source.size), source.size, size)
    triplets = [
        data.Sample(frames[i], K=K, neighbours=frames[[i - 1, i + 1]])
        for i in range(1, len(frames) - 1)
    ]
    recipe, held = methods.build("monodepth2"), data.Held(triplets, "train")
    model = training.train(recipe, held, steps=300, start_from="monodepth2-streets", progress=False)
    with torch.no_grad():
        steps = model.recipe.networks["pose"].cpu()(frames[:-1], frames[1:])
    return metrics.chain(geometry.pose_from_motion(steps))


def row(name: str, clip: Path, true: Tensor, focal: float, depths: Tensor | None = None) -> None:
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        command = [sys.executable, "-m", "mdecourse", "fit", str(clip), "--out", out]
        subprocess.run(command, check=True, capture_output=True)
        seconds, facts = time.perf_counter() - start, json.loads(Path(out, "fit.json").read_text())
        straight = torch.eye(4).repeat(len(true), 1, 1)
        straight[:, 2, 3] = torch.arange(len(true))
        rivals = [read_poses(Path(out, "trajectory.txt")), straight, by_pose_network(clip, focal)]
        cells = [f"{seconds:.0f}", *(share(poses, true) for poses in rivals)]
        cells.append(f"{100 * (facts['focal'] / focal - 1):+.1f} %")
        if depths is not None:
            keys, model = facts["shots"][0]["keyframes"], checkpoints.load("dino-world")
            frames = torch.stack(list(open_clip(clip).frames(depths.shape[2:])))  # type: ignore[arg-type]
            before = torch.cat([model.predict(frames[key, None]).depth for key in keys])
            after = torch.stack([data.read_depth(f"{out}/depth/{key:06}.npy") for key in keys])
            errors = [metrics.score(x, depths[keys], "streets", "median") for x in (before, after)]
            cells.append("; ".join(f"{error['abs_rel']:.3f}" for error in errors))
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def against_colmap(frames: Path, true: Tensor) -> None:
    """The path alone, since COLMAP's dense depth needs CUDA. Neither knows the focal length."""
    import pycolmap

    start, clip, model = time.perf_counter(), open_clip(frames), checkpoints.load("dino-world")
    K = geometry.intrinsics(choose_focal(None, None, clip.size)["focal"], clip.size)
    shot = slam.follow(clip.frames(clip.size), K, model.input_size(clip.size))[0]
    path = slam.find_path(shot, fitting.predict_beliefs(model, shot)[0].exp(), K, False)
    ours = time.perf_counter() - start
    with tempfile.TemporaryDirectory() as folder:
        start, database = time.perf_counter(), Path(folder, "matches.db")
        pycolmap.logging.minloglevel = 3
        pycolmap.extract_features(database, frames, camera_mode=pycolmap.CameraMode.SINGLE)
        pycolmap.match_sequential(database)
        options = pycolmap.IncrementalPipelineOptions()
        # By default it will not start from a drive straight ahead, and places only a few frames.
        options.mapper.init_max_forward_motion, options.mapper.init_min_tri_angle = 1, 2
        maps = pycolmap.incremental_mapping(database, frames, Path(folder), options)
        theirs = time.perf_counter() - start
    largest = max(maps.values(), key=lambda one: one.num_reg_images())
    centres = {image.name: image.projection_center() for image in largest.images.values()}
    found = [(i, file.name) for i, file in enumerate(pictures_in(frames)) if file.name in centres]
    poses = torch.eye(4).double().repeat(len(found), 1, 1)
    poses[:, :3, 3] = torch.from_numpy(np.array([centres[name] for _, name in found]))
    print(
        f"\nThe path alone: {ours:.0f} s and {share(path.world_from_camera, true)}. COLMAP "
        f"{pycolmap.__version__}: {theirs:.0f} s and {share(poses, true[[i for i, _ in found]])}, "
        f"on {len(found)} frames. Ratio of times: {theirs / ours:.1f}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--clips", type=int, default=3, help="rendered ones")
    arguments = parser.parse_args()
    print("| Clip | Seconds | `fit` | Straight line | Pose network | Focal length | Abs Rel |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        clip = Path(folder, "clip.mp4")
        for seed in range(FIRST_SEED, FIRST_SEED + arguments.clips):
            views = [world.render(scene, (192, 576)) for scene in world.corner_drive(seed)]
            write_video(clip, [(i / 10, to_pil_image(v.image[0])) for i, v in enumerate(views)])
            true = torch.cat([view.world_from_camera for view in views])
            depths = torch.cat([view.depth for view in views])
            row(f"Corner {seed}", clip, true, views[0].K[0, 0, 0].item(), depths)
        if arguments.folder:
            sequence = min((arguments.folder / "kitti_odometry/sequences").iterdir())
            files = pictures_in(frames := sequence / "image_0")
            true = read_poses(sequence.parents[1] / f"poses/{sequence.name}.txt")[: len(files)]
            focal = data.load("kitti-odometry", sequence.parents[1], fields=())[0].K[0, 0].item()
            write_video(clip, [(i / 10, Image.open(f).convert("RGB")) for i, f in enumerate(files)])
            row("KITTI, a folder", frames, true, focal)
            row("KITTI, an MP4", clip, true, focal)
            if importlib.util.find_spec("pycolmap"):
                against_colmap(frames, true)


if __name__ == "__main__":
    main()
