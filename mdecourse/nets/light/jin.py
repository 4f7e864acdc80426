"""A reading of Jin and colleagues (2024): highlighted detail, and metres from the ground."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mdecourse.geometry.ground import height_above_ground
from mdecourse.nets.blocks import conv_block, enlarge
from mdecourse.nets.depth import DepthNetwork, DepthOutputs, Wrapper
from mdecourse.nets.tokens import Pointwise


class DetailHighlight(nn.Module):
    """A decoder step that sharpens its skip. Detail is the skip minus its local mean."""

    def __init__(self, coarse: int, skip: int, width: int) -> None:
        super().__init__()
        self.narrow, self.gate = conv_block(coarse, width), Pointwise(width + skip, skip)
        self.mix = conv_block(width + skip, width)

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        coarse = enlarge(self.narrow(coarse), skip)
        detail = skip - F.avg_pool2d(skip, 3, 1, 1, count_include_pad=False)
        boost = self.gate(torch.cat([coarse, skip], dim=1)).sigmoid()
        return self.mix(torch.cat([coarse, skip + boost * detail], dim=1))


class Grounded(Wrapper):
    """In evaluation, scale each map so that the camera is `height` metres above its ground.

    If no surface is within 10 degrees of level, all that lies below the camera counts as ground.
    """

    def __init__(self, inner: DepthNetwork, height: float) -> None:
        super().__init__(inner)
        self.height = height

    def outputs(self, image: Tensor, K: Tensor) -> DepthOutputs:  # type: ignore[override]
        outputs = self.inner.outputs(image)
        if not self.training:
            depth = outputs.depth(image.shape[-2:])
            level, any_tilt = (height_above_ground(depth, K, tilt) for tilt in (10, 180))
            # `level` is NaN where there is no level ground, and NaN > 0 is false.
            factor = self.height / level.where(level > 0, any_tilt).view(-1, 1, 1, 1)
            outputs.scales = [factor * one for one in outputs.scales]
        return outputs
