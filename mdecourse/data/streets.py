"""The rendered streets as a data set. Scenes are rendered when first used, then cached."""

import hashlib
from dataclasses import replace
from functools import cache, lru_cache
from itertools import product
from pathlib import Path

import torch
from torch import Tensor

from mdecourse import geometry, world
from mdecourse.data.cache import cached
from mdecourse.data.dataset import Dataset, Request
from mdecourse.data.sample import Sample
from mdecourse.errors import UserError, choose

RESOLUTION = (64, 192)
# The scenes' seeds, and how many consecutive frames of each scene are samples.
SPLITS = {
    "train": (range(400), 2),
    "val": (range(1_000_000, 1_000_100), 1),
    "test": (range(2_000_000, 2_000_100), 1),
}


class Streets(Dataset):
    """Short drives down procedural streets. No two splits share a scene."""

    name = source = "streets"
    rendered = True
    offers = frozenset({"depth", "neighbours", "neighbour_from_target", "stereo"})

    def __init__(self, request: Request) -> None:
        if request.folder is not None:
            raise UserError("streets is rendered, not read, so it takes no folder.")
        super().__init__(replace(request, resolution=request.resolution or RESOLUTION))
        seeds, self.frames = choose(SPLITS, request.split, "split")
        self.split, self.protocol = request.split, request.protocol or "streets"
        self.items = list(product(seeds, range(self.frames)))[: request.limit]

    def __len__(self) -> int:
        return len(self.items)

    def scenes(self) -> set[str]:
        return {f"streets {seed}" for seed, _ in self.items}

    def __getitem__(self, index: int) -> Sample:
        seed, frame = self.items[index]
        middle = tuple(range(self.frames))
        left = _views(seed, self.resolution, middle, False)
        world_from_target = left["pose"][frame]
        parts = {"image": left["image"][frame] / 255, "K": left["K"][frame].clone()}
        if "depth" in self.fields:
            parts["depth"] = left["depth"][frame].clone()
        if self.fields & {"neighbours", "neighbour_from_target"}:
            ends = _views(seed, self.resolution, (-1, self.frames), False)
            around = [
                (left, t) if t in middle else (ends, int(t > 0)) for t in (frame - 1, frame + 1)
            ]
            parts["neighbours"] = torch.stack([views["image"][t] for views, t in around]) / 255
            if "neighbour_from_target" in self.fields:
                poses = torch.stack([views["pose"][t] for views, t in around])
                parts["neighbour_from_target"] = geometry.invert_pose(poses) @ world_from_target
        if "stereo" in self.fields:
            right = _views(seed, self.resolution, middle, True)
            parts["stereo"] = right["image"][frame] / 255
            stereo_from_world = geometry.invert_pose(right["pose"][frame])
            parts["stereo_from_target"] = stereo_from_world @ world_from_target
        return Sample(**parts)


@lru_cache(maxsize=2048)
def _views(
    seed: int, size: tuple[int, int], frames: tuple[int, ...], right: bool
) -> dict[str, Tensor]:
    def make() -> dict[str, Tensor]:
        views = world.render(world.street(seed), size, frames, right)
        image = (views.image * 255).round().to(torch.uint8)
        return {"image": image, "depth": views.depth, "K": views.K, "pose": views.world_from_camera}

    name = "_".join(map(str, (seed, "right" if right else "left", *frames)))
    return cached(f"streets-{_world_fingerprint()}/{size[0]}x{size[1]}/{name}", make)


@cache
def _world_fingerprint() -> str:
    """Changes with the renderer's source, so a learner who edits it never sees stale pictures."""
    sources = sorted(Path(world.__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
