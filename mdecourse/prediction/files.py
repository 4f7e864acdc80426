"""Many files at once: what each one's outputs are called, and that none is lost."""

import json
import unicodedata
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from mdecourse.data import images, videos
from mdecourse.errors import UserError
from mdecourse.evaluation import Predictor, open_model
from mdecourse.files import atomic
from mdecourse.prediction.photos import Options, predict_photo
from mdecourse.prediction.videos import predict_video


@dataclass
class Report:
    """The `.npy` or `.mp4` file of each source that worked, and a line on each that did not."""

    written: list[Path] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def predict(
    files: Iterable[Path | str] | Path | str,
    out: Path | str,
    model: Predictor | Path | str = "dino-world",
    *,
    png16: float | None = None,
    ply: bool = False,
    focal: float | None = None,
    camera_height: float | None = None,
    distance: float | None = None,
) -> Report:
    """Write `<stem>.npy` (depth), `.json` (its kind) and `.png` (a picture) for each photo.

    A video gets `<stem>.depth.mp4` and `.json`. No file is overwritten, and a bad one does not stop
    the others. Those that share a stem are written as `<stem>`, `<stem>-2` and so on.

    Args:
        files: Photos, videos, or folders, of which only the pictures are taken.
        png16: Also write `<stem>.depth.png`, which holds depth times this scale in 16 bits.
        ply: Also write `<stem>.ply`, a point cloud.
        focal: The photos' focal length in pixels, for clouds and the ground. By default that in
            each photo's EXIF, or else a phone's. The JSON says which.
        camera_height: Metres above the ground or floor in view. With it, depth is in metres.
        distance: Or the metres to what is in the middle of each photo.
    """
    options = Options(png16, ply, focal, camera_height, distance)
    model = open_model(model) if isinstance(model, str | Path) else model
    report = Report()
    sources = _sources([files] if isinstance(files, str | Path) else files, report)
    for source, stem in zip(tqdm(sources, "predicting", delay=10), _stems(sources), strict=True):
        video = source.suffix.lower() in videos.SUFFIXES
        suffixes = [".depth.mp4", ".json"] if video else options.suffixes
        paths = {suffix: Path(out) / f"{stem}{suffix}" for suffix in suffixes}
        try:
            if not source.exists():
                raise UserError(f"There is no file {source}.")
            if existing := [path for path in paths.values() if path.exists()]:
                raise UserError(f"{existing[0]} exists. Choose another --out.")
            if video and options != Options():
                raise UserError("Only --model goes with a video. The other options are for photos.")
            with ExitStack() as stack:  # A source gets all of its files, or none.
                new = {suffix: stack.enter_context(atomic(path)) for suffix, path in paths.items()}
                if video:
                    facts = predict_video(source, model, new[".depth.mp4"])
                else:
                    facts = predict_photo(source, model, new, options)
                facts |= {"video" if video else "photo": str(source), "model": repr(model)}
                new[".json"].write_text(json.dumps(facts, indent=1) + "\n")
        except (UserError, OSError) as error:
            named = str(error).startswith((str(source), f"Cannot read {source}", "There is no"))
            report.failures.append(str(error) if named else f"Skipped {source}: {error}")
        else:
            report.written.append(paths[suffixes[0]])
    return report


def _sources(files: Iterable[Path | str], report: Report) -> list[Path]:
    photos = []
    for path in map(Path, files):
        if not path.is_dir():
            photos.append(path)
            continue
        photos += (inside := images.pictures_in(path))
        if not inside:
            report.failures.append(f"{path} holds no picture. (Folders in it are not searched.)")
    return list(dict.fromkeys(photos))


def _stems(photos: list[Path]) -> list[str]:
    """A name for each photo's outputs. A numbered one never takes another photo's own name."""

    def plain(stem: str) -> str:  # Windows and macOS ignore case, and macOS how accents are stored.
        # The picture of a.depth.jpg would have the name of the 16-bit map of a.jpg.
        return unicodedata.normalize("NFC", stem).casefold().removesuffix(".depth")

    own, numbers, stems = {plain(photo.stem) for photo in photos}, dict[str, int](), []
    for photo in photos:
        stem, key = photo.stem, plain(photo.stem)
        numbers[key] = numbers.get(key, 0) + 1
        while numbers[key] > 1 and plain(stem := f"{photo.stem}-{numbers[key]}") in own:
            numbers[key] += 1
        stems.append(stem)
    return stems
