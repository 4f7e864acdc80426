"""The real stereo pair that ships inside scikit-image."""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class StereoPair:
    """A rectified pair. Its depth is `focal * baseline / (disparity + offset)`."""

    left: Tensor  # (1, 3, H, W) in [0, 1]
    right: Tensor  # (1, 3, H, W)
    disparity: Tensor  # (1, 1, H, W) in pixels, true for the left view; 0 where unknown
    K: Tensor  # (1, 3, 3) of the left camera
    baseline: float  # metres
    offset: float  # pixels: how far right of the left camera's the right principal point lies

    @property
    def focal(self) -> float:
        """In pixels."""
        return self.K[0, 0, 0].item()


def motorcycle() -> StereoPair:
    """Middlebury's Motorcycle scene (Scharstein et al. 2014) at 500 x 741."""
    from skimage.data import stereo_motorcycle  # Slow to import, and few lessons need it.

    left, right, disparity = map(torch.tensor, stereo_motorcycle())
    # The calibration of this quarter-size copy, from scikit-image's documentation of it.
    K = torch.tensor([[[994.978, 0, 311.193], [0, 994.978, 254.877], [0, 0, 1]]])
    return StereoPair(
        left.permute(2, 0, 1)[None].contiguous() / 255,
        right.permute(2, 0, 1)[None].contiguous() / 255,
        disparity.nan_to_num(0, 0, 0)[None, None],
        K,
        baseline=0.193001,
        offset=31.086,
    )
