"""A method for real photographs that learns from rendered scenes alone (lesson 18)."""

from collections.abc import Callable
from functools import partial

from torch import Tensor

from mdecourse import losses, nets
from mdecourse.data.augment import like_a_photograph, random_flip, random_shape
from mdecourse.losses.relative import centred_log_error
from mdecourse.methods.budgets import GENTLE
from mdecourse.methods.recipe import Recipe
from mdecourse.methods.registry import method
from mdecourse.methods.terms import anchor, supervised
from mdecourse.nets.blocks import merge_smoothly
from mdecourse.nets.dino import DinoEncoder


@method("dino-world", "18", "idea", "The encoder of Oquab and colleagues, TMLR 2024")
def dino_world(
    size: str, pretrained: bool, centred: Callable[[Tensor, Tensor], Tensor] = centred_log_error
) -> Recipe:
    """A frozen DINOv2 knows photographs already, so depth that it learns on renders carries over.

    It gives depth up to scale, for pictures of any shape. Unknown depth is taken for sky, so it
    trains only on renders. The 22 million weights of DINOv2-S come from the hub, and are neither
    counted as its parameters nor saved. The shipped model trained on `medley`.
    """
    encoder = DinoEncoder(pretrained)
    decoder = nets.UNetDecoder(encoder.channels, (48, 24), merge=merge_smoothly)
    network = nets.EncoderDecoder(encoder, decoder, [nets.LogDepthHead(24, 0.02, 200, upscale=2)])
    terms = {
        "shape": (1, supervised(partial(losses.shape_loss, centred=centred))),
        "sky": (0.1, supervised(losses.sky_loss)),
        "anchor": (0.02, anchor),
    }
    return GENTLE.recipe(
        {"depth": network},
        terms,
        {"depth"},
        "relative",
        augment=lambda batch: random_shape(random_flip(batch)),
        appearance=like_a_photograph,
        any_shape=True,
        exact_depth=True,
    )
