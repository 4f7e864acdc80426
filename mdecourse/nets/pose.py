"""Pose networks: two frames in, the camera's motion between them out."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from mdecourse.geometry.precision import full_precision
from mdecourse.nets.decoders import UNetDecoder
from mdecourse.nets.encoders import ConvEncoder, Encoder


class PoseNetwork(nn.Module):
    """Every cell of the encoder's coarsest map votes on the motion, and the votes are averaged."""

    def __init__(self, encoder: Encoder, width: int, blocks: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.neck = nn.Sequential(nn.Conv2d(encoder.channels[-1], width, 1), nn.ReLU())
        for _ in range(blocks):
            self.neck.extend([nn.Conv2d(width, width, 3, padding=1), nn.ReLU()])
        self.vote = nn.Conv2d(width, 6, 1)

    def forward(self, earlier: Tensor, later: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Return the motion later_from_earlier (B, 6) and the encoder's maps.

        The motion is an axis-angle rotation, then a translation of unknown scale.
        """
        maps = self.encoder(torch.cat([earlier, later], dim=1))
        votes = full_precision(self.vote)(self.neck(maps[-1]))
        # Video frames are close together, so training should start from almost no motion.
        return 0.01 * votes.mean((2, 3)), maps


def small_pose_network() -> PoseNetwork:
    """The class-size pose network."""
    return PoseNetwork(ConvEncoder([8, 16, 32, 64], frames=2, blocks=1), width=64, blocks=0)


class MaskDecoder(nn.Module):
    """Decodes a pose encoder's maps to one logit for each pixel of its finest map."""

    def __init__(self, channels: Sequence[int]) -> None:
        super().__init__()
        self.decoder = UNetDecoder(channels, [8] * (len(channels) - 1))
        self.head = nn.Conv2d(8, 1, 1)

    def forward(self, maps: list[Tensor]) -> Tensor:
        features = self.decoder(maps, maps[0].shape[-2:])[0]
        return full_precision(self.head)(features) + 2  # It starts by believing most pixels.
