"""Swin encoders: the course's own, at any size, and timm's, which have ImageNet weights."""

from collections.abc import Callable

from torch import Tensor, nn

from mdecourse.errors import choose
from mdecourse.nets.encoders import Stages, TimmEncoder
from mdecourse.nets.tokens import Block, ChannelNorm, Patches, mlp, pad_to_multiple
from mdecourse.nets.windows import WindowAttention

SWIN_WIDTHS = (24, 48, 80)  # At class size: maps of 16 x 48, 8 x 24 and 4 x 12.
WINDOW = 4  # So those maps hold 48, 12 and 3 windows.
TIMM_NAMES = {
    "large": "swin_large_patch4_window7_224.ms_in22k",
    "tiny": "swin_tiny_patch4_window7_224.ms_in1k",
}
Mixer = Callable[[int, int], nn.Module]  # From a block's width and its number in the stage.


def swin_attention(width: int, number: int) -> nn.Module:
    """Heads of about 16 channels. Every second block shifts its windows by half."""
    return WindowAttention(width, max(width // 16, 1), WINDOW, number % 2 * WINDOW // 2)


def token_stage(
    inputs: int, width: int, patch: int, depth: int, mixer: Mixer = swin_attention, ratio: int = 2
) -> nn.Module:
    """Merge patches into tokens, run `depth` transformer blocks, and normalise."""
    blocks = [Block(width, mixer(width, number), mlp(width, ratio)) for number in range(depth)]
    return nn.Sequential(Patches(inputs, width, patch), *blocks, ChannelNorm(width))


def small_swin(mixer: Mixer = swin_attention) -> Stages:
    """The class-size Swin encoder."""
    plan = zip((5, *SWIN_WIDTHS), SWIN_WIDTHS, (4, 2, 2), strict=False)
    return Stages([token_stage(*stage, 2, mixer) for stage in plan], SWIN_WIDTHS)


class TimmSwin(TimmEncoder):
    """One of timm's, for pictures of any size, with a layer normalisation on each map."""

    def __init__(self, name: str, pretrained: bool) -> None:
        # timm would settle on the windows for 224 x 224, where the last stage has nothing to shift.
        any_size = {"strict_img_size": False, "always_partition": True}
        super().__init__(choose(TIMM_NAMES, name, "swin"), pretrained, 1, **any_size)
        self.norms = nn.ModuleList(map(ChannelNorm, self.channels))

    def forward(self, images: Tensor) -> list[Tensor]:
        maps = super().forward(pad_to_multiple(images, 4))  # (B, h, w, C)
        return [norm(one.permute(0, 3, 1, 2)) for norm, one in zip(self.norms, maps, strict=True)]
