"""Depth for photographs on disk."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from PIL import Image

from mdecourse.blind import Blind
from mdecourse.data import read_image
from mdecourse.errors import UserError
from mdecourse.evaluation import open_model
from mdecourse.files import atomic
from mdecourse.geometry import Prediction
from mdecourse.model import Model

DEPTH_COLOURS = "magma_r"  # Near is bright throughout the course.
SUFFIXES = (".npy", ".json", ".png")


@dataclass
class Report:
    """The `.npy` file of each photo that worked, and a line on each that did not."""

    written: list[Path] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def predict(
    files: Iterable[Path | str], out: Path | str, model: Model | Blind | Path | str
) -> Report:
    """Write `<stem>.npy` (depth), `.json` (its kind) and `.png` (a picture) for each photo.

    No file is overwritten, and one bad photo does not stop the others. Photos that share a stem
    are written as `<stem>`, `<stem>-2` and so on.
    """
    model = open_model(model) if isinstance(model, str | Path) else model
    report, taken = Report(), set[str]()
    for photo in map(Path, files):
        stem, number = photo.stem, 1
        while stem.casefold() in taken:  # Windows and macOS ignore case.
            stem = f"{photo.stem}-{(number := number + 1)}"
        taken.add(stem.casefold())
        paths = [Path(out) / f"{stem}{suffix}" for suffix in SUFFIXES]
        try:
            if existing := [path for path in paths if path.exists()]:
                raise UserError(f"Skipped {photo}: {existing[0]} exists. Choose another --out.")
            prediction = model.predict(read_image(photo)[None])
        except UserError as error:
            report.failures.append(str(error))
        else:
            _save(prediction, {"photo": photo.name, "model": repr(model)}, *paths)
            report.written.append(paths[0])
    return report


def _save(
    prediction: Prediction, facts: dict[str, str], array: Path, card: Path, png: Path
) -> None:
    values = prediction.values[0, 0].float().cpu().numpy()
    farness = -values if prediction.kind == "affine-inverse" else np.log(values)
    farness = (farness - farness.min()) / max(np.ptp(farness), 1e-6)
    with atomic(array) as new_array, atomic(card) as new_card, atomic(png) as new_png:
        np.save(new_array, values)
        new_card.write_text(json.dumps({"kind": prediction.kind, **facts}, indent=1) + "\n")
        colours = colormaps[DEPTH_COLOURS](farness, bytes=True)[..., :3]
        Image.fromarray(colours).save(new_png, compress_level=1)
