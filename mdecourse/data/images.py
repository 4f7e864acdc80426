"""Reading photographs."""

import warnings
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor

from mdecourse.errors import UserError


def read_bytes(path: Path | str) -> Tensor:
    """Read a picture upright, as (3, H, W) uint8. Pillow refuses over 179 million pixels."""
    try:
        quiet = warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning)
        with quiet, Image.open(path) as file:
            upright = ImageOps.exif_transpose(file)
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", None) or error
        raise UserError(f"Cannot read {path} as a picture: {reason}.") from None
    if upright.mode in ("I", "F"):
        raise UserError(f"{path} holds 32-bit numbers with no known range, not a photograph.")
    if upright.mode.startswith("I;16"):  # Pillow's own conversion would clip it at 255.
        upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
    return torch.from_numpy(np.array(upright.convert("RGB"))).permute(2, 0, 1)


def read_image(path: Path | str) -> Tensor:
    """Read a picture upright, as (3, H, W) floats in [0, 1]."""
    return read_bytes(path) / 255
