"""Random changes to a training batch, drawn from PyTorch's global generator."""

import torch
from torch import Tensor

from mdecourse.data.sample import Sample, stack


def random_flip(batch: Sample) -> Sample:
    """Mirror each sample with probability one half."""
    flips = (torch.rand(len(batch.image)) < 0.5).tolist()
    return stack(
        [batch[index].flip() if flip else batch[index] for index, flip in enumerate(flips)]
    )


def colour_jitter(batch: Sample, strength: float = 0.2) -> Sample:
    """Change the brightness, contrast, saturation and colour balance of half of the samples.

    All the pictures of one sample get the same change, so that its frames still match.
    """
    count = len(batch.image)
    draws = strength * (2 * torch.rand(6, count, 1, 1) - 1) * (torch.rand(count, 1, 1) < 0.5)
    brightness, contrast, saturation = 1 + draws[:3]
    balance = 1 + draws[3:, :, 0].transpose(0, 1) / 2  # (B, 3, 1)
    # Together they are one affine map of each pixel's colour, so pictures are read only once.
    mix = torch.full((3, 3), 1 / 3).lerp(torch.eye(3), saturation) * contrast * brightness * balance
    mix, offset = mix.to(batch.image), (0.45 * (1 - contrast) * brightness).to(batch.image)

    def recolour(pictures: Tensor) -> Tensor:
        flat = pictures.reshape(count, -1, 3, pictures.shape[-2] * pictures.shape[-1])
        return (mix[:, None] @ flat).add_(offset[:, None]).clamp_(0, 1).view(pictures.shape)

    return batch.map(picture=recolour)
