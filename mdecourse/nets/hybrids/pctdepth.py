"""A reading of Xia and colleagues (2024): two encoders that exchange notes at every stage."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from mdecourse.nets.blocks import Residual, conv_block, prepare
from mdecourse.nets.decoders import UNetClimb
from mdecourse.nets.encoders import Encoder
from mdecourse.nets.gates import ChannelGate, PlaceGate
from mdecourse.nets.swin import token_stage
from mdecourse.nets.tokens import Pointwise

Branch = Callable[[int, int], nn.Module]  # A stage that halves the size, from its two widths.


def convolution_branch(inputs: int, width: int) -> nn.Module:
    """A ResNet stage. It has about as many parameters as `attention_branch`."""
    return Residual(inputs, width, stride=2)


def attention_branch(inputs: int, width: int) -> nn.Module:
    """A Swin stage: one plain block, and one shifted."""
    return token_stage(inputs, width, patch=2, depth=2, ratio=1)


def blend(local: Tensor, distant: Tensor, judge: Callable[[Tensor], Tensor]) -> Tensor:
    """Let a gate choose between two branches, for each channel of each pixel.

    Args:
        local, distant: (B, C, H, W), the two branches' maps.
        judge: A layer from (B, 2 C, H, W), with `local` first, to logits (B, C, H, W). Their
            sigmoid is the share of `local`, and `distant` gets the rest.

    Returns:
        (B, C, H, W).
    """
    share = judge(torch.cat([local, distant], dim=1)).sigmoid()
    return share * local + (1 - share) * distant


class ParallelEncoder(Encoder):
    """After each stage the branches are blended, and the blend is added to both."""

    def __init__(self, widths: Sequence[int], local: Branch, distant: Branch) -> None:
        super().__init__()
        self.channels, self.stem, self.blend = list(widths), conv_block(5, widths[0], 2), blend
        self.local = nn.ModuleList(map(local, widths, widths[1:]))
        self.distant = nn.ModuleList(map(distant, widths, widths[1:]))
        self.judges = nn.ModuleList(Pointwise(2 * width, width) for width in widths[1:])

    def forward(self, images: Tensor) -> list[Tensor]:
        maps = [self.stem(prepare(images))]
        one = other = maps[0]
        for local, distant, judge in zip(self.local, self.distant, self.judges, strict=True):
            one, other = local(one), distant(other)
            maps.append(self.blend(one, other, judge))
            one, other = one + maps[-1], other + maps[-1]
        return maps


def dual_attention_climb(coarse: int, skip: int, width: int) -> nn.Module:
    """A step of the U-Net, then a gate on its channels, then one on its places."""
    return UNetClimb(coarse, skip, width, ChannelGate(width), PlaceGate())
