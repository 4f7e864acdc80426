"""What `fit` returns, and the files that it is kept in."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mdecourse.classic import slam
from mdecourse.data.clouds import write_points
from mdecourse.data.depth_maps import write_depth
from mdecourse.files import atomic
from mdecourse.geometry import Kind
from mdecourse.model import Model
from mdecourse.prediction.colours import coloured


@dataclass(frozen=True)
class Mapped:
    """One shot. It has no depth and no cloud if the camera did not travel in it."""

    shot: slam.Shot
    path: slam.Path
    depths: Tensor | None = None  # (N, 1, h, w) of its keyframes, in the path's unit
    cloud: slam.Cloud | None = None

    @property
    def limits(self) -> tuple[float, float]:
        """The ends of one colour scale for all its depth maps."""
        return self.path.typical_depth / 8, self.path.typical_depth * 4


@dataclass(frozen=True, repr=False)
class Fit:
    """A fitted clip. Nothing ties one shot's place or scale to another's."""

    model: Model
    shots: list[Mapped]
    focal: float  # In pixels of the frames.
    kind: Kind

    @property
    def world_from_camera(self) -> Tensor:
        """(F, 4, 4), one for each frame. A shot begins where the one before it ended."""
        return torch.cat([one.path.world_from_camera for one in self.shots])

    def __repr__(self) -> str:
        mapped = [one.shot for one in self.shots if one.depths is not None]
        frames, keyframes = len(self.world_from_camera), sum(len(one.keyframes) for one in mapped)
        unit = "in metres" if self.kind == "metric" else "up to scale"
        text = (
            f"{frames} poses and {keyframes} depth maps {unit} (focal length {self.focal:.0f} px)"
        )
        if len(mapped) > 1:
            text += f". Cuts or lost track part it into {len(mapped)} maps, each with its own scale"
        if rest := frames - sum(len(one.frames) for one in mapped):
            text += f". {rest} frames match nothing or show no travel, and hold their place"
        return text


def write_fit(fit: Fit, folder: Path, facts: dict[str, Any]) -> None:
    """Add the trajectory, depth maps, clouds and `fit.json` to a run folder."""
    with atomic(folder / "trajectory.txt") as file:
        np.savetxt(file, fit.world_from_camera[:, :3].flatten(1).numpy(), "%.9e")
    shots: list[dict[str, Any]] = []
    clouds = 0
    for one in fit.shots:
        shots.append({"first_frame": one.shot.frames[0], "last_frame": one.shot.frames[-1]})
        if one.depths is None or one.cloud is None:
            continue
        clouds += 1
        name = "cloud.ply" if clouds == 1 else f"cloud-{clouds}.ply"
        write_points(folder / name, *one.cloud)
        shots[-1] |= {"keyframes": one.shot.keyframes, "K": one.path.K.tolist(), "cloud": name}
        near, far = np.log(one.limits)
        for frame, depth in zip(one.shot.keyframes, one.depths, strict=True):
            write_depth(folder / "depth" / f"{frame:06}.npy", depth)
            picture = coloured(depth[0].log().numpy(), near, far)
            picture.save(folder / "depth" / f"{frame:06}.png", compress_level=1)
    entries = facts | {"focal": fit.focal, "kind": fit.kind, "shots": shots}
    with atomic(folder / "fit.json") as file:
        file.write_text(json.dumps(entries, indent=1) + "\n", encoding="utf-8")
