"""Depth networks: `network(image)` is depth at the image's size."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from torch import Tensor, nn

from mdecourse.errors import UserError
from mdecourse.geometry import resize_predicted
from mdecourse.geometry.precision import full_precision
from mdecourse.nets.blocks import merge_skip
from mdecourse.nets.decoders import UNetDecoder
from mdecourse.nets.encoders import ConvEncoder, Encoder
from mdecourse.nets.heads import DepthHead, LogDepthHead

ENCODER_WIDTHS, DECODER_WIDTHS = (16, 32, 64, 96), (48, 32, 16)  # Of the class-size U-Net.


@dataclass
class DepthOutputs:
    """What losses and extra heads can use. Both lists run from fine to coarse."""

    scales: list[Tensor]  # Depth maps (B, 1, h, w)
    features: list[Tensor]  # (B, C, h, w)
    extras: dict[str, Tensor] = field(default_factory=dict)  # Whatever else it predicts, by name.

    def extra(self, name: str) -> Tensor:
        """One of the `extras`, which another method's network may well lack."""
        if name not in self.extras:
            raise UserError(f"This method needs a depth network that also predicts {name!r}.")
        return self.extras[name]

    def depth(self, size: Sequence[int], scale: int = 0) -> Tensor:
        """One scale's depth at `size`."""
        return resize_predicted(self.scales[scale], size)


class DepthNetwork(nn.Module):
    """The interface that lets any network train under any recipe's losses."""

    def outputs(self, image: Tensor) -> DepthOutputs:
        """Run on images (B, 3, H, W) in [0, 1]."""
        raise NotImplementedError

    def first_guess(self) -> Tensor | float:
        """About the depth that it predicts before training."""
        raise NotImplementedError

    def forward(self, image: Tensor, *others: Tensor) -> Tensor:
        return self.outputs(image, *others).depth(image.shape[-2:])


class Wrapper(DepthNetwork):
    """A network that improves on what an `inner` one predicts."""

    def __init__(self, inner: DepthNetwork) -> None:
        super().__init__()
        self.inner = inner

    def first_guess(self) -> Tensor | float:
        return self.inner.first_guess()


class EncoderDecoder(DepthNetwork):
    """An encoder, a decoder, and a head on each of the decoder's finest maps.

    Each of `extras` is one more head on the finest map, for another task.
    """

    def __init__(
        self,
        encoder: Encoder,
        decoder: nn.Module,
        heads: Sequence[DepthHead],
        extras: Mapping[str, nn.Module] | None = None,
    ) -> None:
        super().__init__()
        self.extras = nn.ModuleDict(extras)
        self.encoder, self.decoder, self.heads = encoder, decoder, nn.ModuleList(heads)

    def outputs(self, image: Tensor) -> DepthOutputs:
        features = self.decoder(self.encoder(image), image.shape[-2:])
        scales = [head(maps) for head, maps in zip(self.heads, features, strict=False)]
        extras = {name: full_precision(head)(features[0]) for name, head in self.extras.items()}
        return DepthOutputs(scales, features, extras)

    def first_guess(self) -> Tensor:
        return next(head for head in self.heads if isinstance(head, DepthHead)).first_guess()


def small_head(channels: int, upscale: int = 2, kernel: Literal[1, 3] = 3) -> LogDepthHead:
    """The class-size head, for depths from 0.5 to 200 m."""
    return LogDepthHead(channels, 0.5, 200, upscale, kernel)


def with_head(
    encoder: Encoder, decoder: Any, upscale: int = 2, kernel: Literal[1, 3] = 3
) -> EncoderDecoder:
    """Finish an encoder and a decoder with one `small_head`."""
    return EncoderDecoder(encoder, decoder, [small_head(decoder.channels[0], upscale, kernel)])


def small_unet(
    scales: int = 1,
    merge: Callable[[Tensor, Tensor], Tensor] = merge_skip,
    extras: Mapping[str, nn.Module] | None = None,
) -> EncoderDecoder:
    """The class-size U-Net, with `scales` output resolutions."""
    encoder = ConvEncoder(ENCODER_WIDTHS)
    decoder = UNetDecoder(encoder.channels, DECODER_WIDTHS, merge=merge)
    heads = list(map(small_head, decoder.channels[:scales]))
    return EncoderDecoder(encoder, decoder, heads, extras)
