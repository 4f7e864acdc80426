"""Reading photographs: JPEG, PNG, WebP, TIFF, HEIC and whatever else Pillow opens."""

import math
import re
import struct
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pillow_heif
import torch
from PIL import ExifTags, Image
from torch import Tensor

from mdecourse.errors import UserError
from mdecourse.metrics.protocols import Box, whole

Size = tuple[int, int]  # Height and width.

MAX_PIXELS = 250_000_000  # The largest phone photos have 200 million.
SUFFIXES = {
    *(".jpg", ".jpeg", ".jfif", ".png", ".webp", ".tif", ".tiff", ".heic", ".heif", ".hif"),
    *(".avif", ".bmp", ".gif", ".ppm", ".pgm"),
}
# What Pillow and its plug-ins raise on a damaged file.
DAMAGE = (
    OSError,
    SyntaxError,
    ValueError,
    EOFError,
    RuntimeError,
    LookupError,
    TypeError,
    struct.error,
)
# For each EXIF orientation, what brings the picture upright.
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

pillow_heif.register_heif_opener(thumbnails=False)
# Pillow's own limit is lower than a phone's. `opened` enforces ours, before anything is decoded.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


@contextmanager
def opened(path: Path | str) -> Iterator[Image.Image]:
    """Open a file of pixels. Whatever goes wrong while it is decoded is reported with its name."""
    try:
        with Image.open(path) as file:
            if math.prod(file.size) > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield file
    except Image.DecompressionBombError:
        raise UserError(
            f"{path} has over {MAX_PIXELS // 10**6} million pixels. Shrink it."
        ) from None
    except Image.UnidentifiedImageError:
        raise UserError(
            f"Cannot read {path}: it is not a picture, or its start is damaged."
        ) from None
    except UserError:
        raise
    except DAMAGE as error:
        reason = getattr(error, "strerror", None) or str(error).strip().rstrip(".")
        raise UserError(f"Cannot read {path}: {reason}.") from None


def pictures_in(folder: Path) -> list[Path]:
    """Those that are not hidden, by name. Numbers count as numbers, so 9 comes before 10."""

    def order(path: Path) -> tuple[list[str | int], str]:
        parts = re.split(r"(\d+)", path.stem.casefold())
        return [int(part) if part.isdecimal() else part for part in parts], path.name

    files = [one for one in folder.iterdir() if one.suffix.lower() in SUFFIXES]
    return sorted((one for one in files if one.is_file() and one.name[0] != "."), key=order)


def read_image(path: Path | str, size: Size | None = None) -> Tensor:
    """Read a picture upright, as (3, H, W) floats in [0, 1], stretched to `size` if it is given."""
    return read_picture(path, size)[0] / 255


def read_picture(
    path: Path | str,
    size: Size | Callable[[Size], Size] | None = None,
    window: Callable[[int, int], Box] = whole,
) -> tuple[Tensor, Size]:
    """Read a `window` of a picture as bytes (3, H, W), and its full, upright size.

    `size` may be a function of that full size.
    """
    size_for = size if callable(size) else lambda _: size
    with opened(path) as file:
        full: Size = file.height, file.width
        if (wanted := size_for(full)) and file.width % 8 == 0 == file.height % 4:
            # A JPEG decodes far faster at a half, a quarter or an eighth of its size.
            shrink = max(min(full) // (2 * max(wanted)), 1)
            shrink = min(shrink, 8 if file.height % 8 == 0 else 4)
            file.draft(None, (file.width // shrink, file.height // shrink))
        stored, picture = file.size, upright(file)
        full = full if picture.size == stored else (full[1], full[0])
        return cut_picture(_as_rgb(picture, path), full, size_for(full), window), full


def upright(file: Image.Image) -> Image.Image:
    """Decode and turn. `exif_transpose` would also rewrite the EXIF, and fail on any flaw in it."""
    file.load()  # A TIFF turns itself now, and drops its tag.
    turn = TURNS.get(file.getexif().get(ExifTags.Base.Orientation, 1))
    return file if turn is None else file.transpose(turn)


def cut_picture(
    picture: Image.Image, full: Size, size: Size | None, window: Callable[[int, int], Box]
) -> Tensor:
    """Stretch a window of `picture`, which may be a shrunken copy of one of size `full`."""
    (top, left, height, width), shrunk = window(*full), picture.width / full[1]
    box = shrunk * left, shrunk * top, shrunk * (left + width), shrunk * (top + height)
    rows, columns = size or (height, width)
    resized = picture.resize((columns, rows), Image.Resampling.BILINEAR, box)
    return torch.from_numpy(np.array(resized)).permute(2, 0, 1)


def read_focal(path: Path | str) -> float | None:
    """A photo's focal length in pixels, from its EXIF. It is wrong for a cropped photo."""
    with opened(path) as file:
        tags = file.getexif().get_ifd(ExifTags.IFD.Exif)
        millimetres = tags.get(ExifTags.Base.FocalLengthIn35mmFilm)
        if not isinstance(millimetres, int) or millimetres <= 0:  # 0 stands for unknown.
            return None
        return millimetres * math.hypot(*file.size) / math.hypot(36, 24)  # By the diagonals.


def _as_rgb(picture: Image.Image, path: Path | str) -> Image.Image:
    if picture.mode in ("I", "F"):
        raise UserError(f"{path} holds 32-bit numbers with no known range, not a photograph.")
    if picture.mode.startswith("I;16"):  # Pillow's own conversion would clip it at 255.
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    if picture.has_transparency_data:  # The colour under a clear pixel is arbitrary.
        white = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(white, picture.convert("RGBA"))
    return picture if picture.mode == "RGB" else picture.convert("RGB")
