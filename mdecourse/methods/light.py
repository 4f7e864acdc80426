"""Depth networks that are built to be quick (lesson 14)."""

import math
from dataclasses import replace
from functools import partial

from mdecourse import nets
from mdecourse.errors import require_between
from mdecourse.methods import stereo
from mdecourse.methods.budgets import VIEWS, by_adam
from mdecourse.methods.recipe import Budget, Recipe
from mdecourse.methods.registry import method
from mdecourse.methods.step import Step
from mdecourse.methods.supervised import Loss, from_labels
from mdecourse.methods.synthesis import Judge
from mdecourse.methods.video import from_video, heads_for, kitti_epochs
from mdecourse.nets.light.emtnet import mobile_transformer
from mdecourse.nets.light.fastdepth import FastDecoder
from mdecourse.nets.light.jin import DetailHighlight, Grounded
from mdecourse.nets.light.lightdepthnet import ResidualMerge
from mdecourse.nets.light.litemono import LiteEncoder, lite_decoder
from mdecourse.nets.light.meter import MeterClimb, meter_encoder
from mdecourse.nets.light.pydnet import PydNet
from mdecourse.nets.light.sad import DynamicFilter, ShuffleDecoder
from mdecourse.nets.mobile import InvertedResidual, separable


@method("fastdepth", "14", "published", "Wofk, Ma, Yang, Karaman and Sze, ICRA 2019")
def fastdepth(size: str, pretrained: bool, loss: Loss | str = "log-l1") -> Recipe:
    """Separable convolutions all the way down and up again, with skips that are added.

    This is the network before pruning. `mdecourse distil --keep` prunes by the size of the
    weights, where the paper's NetAdapt measures latency. The loss is L1 on log depth, and
    `loss=l1` is the paper's. Adam at 0.001 stands in for its SGD.
    At class size there are four stages.
    """
    if size == "paper":
        trunk = nets.TimmEncoder("mobilenetv1_100.ra4_e3600_r224_in1k", pretrained)
        network = nets.with_head(trunk, FastDecoder(trunk.channels, 32), upscale=1, kernel=1)
        return from_labels(network, loss, by_adam(1e-3, Budget(100_000, 8, (224, 224))))
    encoder = nets.encoder_of(separable, (16, 32, 64, 128), (2, 2, 3))
    return from_labels(nets.with_head(encoder, FastDecoder(encoder.channels)), loss)


@method("pydnet", "14", "published", "Poggi, Aleotti, Tosi and Mattoccia, IROS 2018")
def pydnet(size: str, pretrained: bool) -> Recipe:
    """A pyramid of small estimators learns from stereo pairs, and can stop at any of three sizes.

    The terms are `monodepth`'s: every exit is judged at full size, but only the finest predicts
    the right view, and smoothness is Monodepth2's. A head mixes an estimator's channels, where the
    paper reads the first two.
    At class size there are four levels, and each exit predicts 2 x 2 pixels from each of its own.
    """
    if size == "paper":  # With KITTI's rig, a disparity of 0.3 widths is 1.04 m.
        widths, estimator, exits = (16, 32, 64, 96, 128, 192), (96, 64, 32, 8), 6
        head = partial(nets.InverseDepthHead, near=1.04, far=1000, kernel=1)
        network = PydNet(widths, estimator, head, exits, coordinates=False)
        regime = by_adam(1e-4, Budget(50 * 22_600 // 8, 8, (256, 512)), "stereo")
        terms = stereo.both_views(1, judge=Judge(mask=None))
    else:
        network = PydNet((8, 24, 48, 64), (16, 8), nets.small_head, 3, coordinates=True)
        regime, terms = VIEWS, stereo.both_views(0.3)
    return regime.recipe({"depth": network}, terms, {"stereo"}, "metric", augment=stereo.left_views)


@method("lite-mono", "14", "published", "Zhang, Nex, Vosselman and Kerle, CVPR 2023")
def lite_mono(size: str, pretrained: bool) -> Recipe:
    """Dilated depthwise convolutions see far, and attention between channels sees all, from video.

    The authors' ImageNet weights are not in timm, so the encoder starts from random ones. Its stem
    has ReLU for GELU, the attention's layer scale starts at 0.1, and outputs are enlarged after
    their sigmoids. At class size there are six dilated blocks and one output, and the decoder
    normalises by batch.
    """
    encoder = LiteEncoder(paper := size == "paper", heads=8 if paper else 2)
    decoder = lite_decoder(encoder.channels, paper)
    if paper:
        network = nets.EncoderDecoder(encoder, decoder, heads_for(decoder.channels))
        return from_video(network, kitti_epochs(30), pretrained)
    return from_video(nets.with_head(encoder, decoder, upscale=4))


@method("sad-depth", "14", "published", "Song and colleagues, IEEE RA-L 2024")
def sad_depth(size: str, pretrained: bool) -> Recipe:
    """Lite-Mono with no attention: each image mixes its own kernels, by its rows and columns.

    The authors released networks but no trainer, so it trains as `lite-mono` does, from random
    weights, and predicts no uncertainty. The original takes one picture size. This one pools the
    means of rows and columns to that size, and so takes any. At class size the decoder normalises.
    """
    paper = size == "paper"
    filters = partial(DynamicFilter, size=(192, 640) if paper else (64, 192))
    encoder = LiteEncoder(paper, heads=0, filters=filters)
    decoder = ShuffleDecoder(encoder.channels, (64, 40, 24, 24) if paper else (64, 48, 24), paper)
    if paper:
        network = nets.EncoderDecoder(encoder, decoder, heads_for(decoder.channels[:3], upscale=2))
        return from_video(network, kitti_epochs(30), pretrained)
    return from_video(nets.with_head(encoder, decoder, upscale=4))


@method("meter", "14", "published", "Papa, Russo and Amerini, IEEE TCSVT 2023")
def meter(size: str, pretrained: bool, loss: Loss | str = "meter") -> Recipe:
    """A MobileViT cut to one transformer layer a block, under a loss on depth and its slopes.

    The paper size is METER-S. The slopes have the paper's weight of 0.5, where its code has 2.
    SSIM has 3 x 3 windows. At class size there are two blocks, and the decoder climbs to 1/2.
    """
    encoder = meter_encoder(paper := size == "paper")
    if paper:
        decoder = nets.Climber(encoder.channels, (64, 32, 16), MeterClimb, first=128)
        regime = by_adam(1e-3, Budget(60 * 23_158 // 128, 128, (192, 636)))
        return from_labels(nets.with_head(encoder, decoder, upscale=1), loss, regime)
    decoder = nets.Climber(encoder.channels, (32, 24, 12), MeterClimb)
    return from_labels(nets.with_head(encoder, decoder), loss)


@method("emtnet", "14", "idea", "Yan, Yu and Dong, Pattern Analysis and Applications 2023")
def emtnet(size: str, pretrained: bool, loss: Loss | str = "log-l1") -> Recipe:
    """Attention whose query, key and value are one, and Ghost modules in place of its MLP.

    This is a reading of the survey and the abstract, which give neither the sharing scheme nor
    the loss. The "linear blocks" are separable convolutions, and fusion is the U-Net's.
    """
    encoder = nets.encoder_of(mobile_transformer, (16, 32, 48, 80), (1, 2, 3))
    decoder = nets.Climber(encoder.channels, (40, 24, 12), nets.UNetClimb)
    return from_labels(nets.with_head(encoder, decoder), loss)


@method("jin2024", "14", "idea", "Jin and colleagues, Journal of Electronic Imaging 2024")
def jin2024(size: str, pretrained: bool, height: float = 1.6) -> Recipe:
    """A light network learns from video, and the camera's height above the road gives it metres.

    This is a reading of the survey. The encoder is `lite-mono`'s. The detail highlight boosts the
    skip's fine detail under a gate. The scale comes from `geometry.camera_height`, as in DNet, so
    it needs K. `height` is in metres: the streets' cameras are at 1.45 to 1.75, KITTI's at 1.65.
    """
    require_between("height", height, 0.01, 1000)
    encoder = LiteEncoder(paper=False, heads=2)
    decoder = nets.Climber(encoder.channels, (40, 24), DetailHighlight)
    recipe = from_video(Grounded(nets.with_head(encoder, decoder, upscale=4), height))
    recipe.inputs, recipe.kind = ("image", "K"), "metric"
    return recipe


def fade_weak_channels(step: Step, share: float) -> None:
    """Hold the weakest `share` of each block's hidden channels under a cap that sinks to 0.

    The cap follows a cosine from 20 % to 70 % of the run. Until it lands, a channel may recover.
    """
    cap = (1 + math.cos(math.pi * min(max(2 * step.progress - 0.4, 0), 1))) / 2
    for block in step.network("depth").modules():
        if isinstance(block, InvertedResidual) and cap < 1:
            gain, bias = block.filter.get_submodule("1").parameters()  # Of its normalisation.
            strength = gain.abs() + bias.abs()
            weak = strength.argsort()[: int(share * len(gain))]
            factor = (cap * strength.median() / strength[weak].clamp(min=1e-12)).clamp(max=1)
            gain[weak], bias[weak] = gain[weak] * factor, bias[weak] * factor


@method("lightdepthnet", "14", "idea", "Liu and Zhou, IEEE TCAS-II 2024")
def lightdepthnet(
    size: str, pretrained: bool, loss: Loss | str = "log-l1", pruned: float = 0.25
) -> Recipe:
    """MobileNetV2's blocks, a decoder of one width that adds its skips, and channels that fade.

    This is a reading of the survey, which only names the parts. "Cosine recovery" pruning is read
    as a cap on the weakest channels that sinks along a cosine. The share `pruned` of the hidden
    channels ends at exactly 0. They are not cut out, so the costs reported still include them.

    Diagnosis: the fading is not to blame, as the row `lightdepthnet,pruned=0` shows. It is nearly
    as poor on its training streets (`evaluate --split train`), so it underfits. So does
    `fastdepth`, the other network that has only separable layers after its first.
    """
    require_between("pruned", pruned, 0, 0.5)
    encoder = nets.encoder_of(partial(InvertedResidual, ratio=3), (12, 24, 48, 80), (2, 2, 3))
    decoder = nets.Climber(encoder.channels, (24, 24, 24), ResidualMerge)
    recipe = from_labels(nets.with_head(encoder, decoder), loss)
    recipe.phases = [replace(recipe.phases[0], after=partial(fade_weak_channels, share=pruned))]
    return recipe
