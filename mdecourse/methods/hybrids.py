"""Depth networks that have both convolution and attention (lesson 13)."""

from torch import Tensor

from mdecourse import losses, nets, world
from mdecourse.errors import choose
from mdecourse.geometry import resize_depth
from mdecourse.methods import signals
from mdecourse.methods.budgets import GENTLE, VIEWS, by_adam
from mdecourse.methods.recipe import Budget, Recipe
from mdecourse.methods.registry import method
from mdecourse.methods.step import Step
from mdecourse.methods.supervised import Loss, from_labels
from mdecourse.methods.terms import predicted, supervised
from mdecourse.methods.video import from_video, heads_for, kitti_epochs
from mdecourse.nets.depth import ENCODER_WIDTHS
from mdecourse.nets.hybrids import pctdepth as parallel
from mdecourse.nets.hybrids.dattnet import SelfAwareAttention
from mdecourse.nets.hybrids.depthformer import HahiEncoder
from mdecourse.nets.hybrids.focal import TwinEncoder
from mdecourse.nets.hybrids.mpvit import mpvit
from mdecourse.nets.hybrids.nested import NestedDecoder
from mdecourse.nets.hybrids.roiformer import RoiFormer
from mdecourse.nets.swin import TimmSwin, small_swin


@method("monovit", "13", "published", "Zhao and colleagues, 3DV 2022")
def monovit(size: str, pretrained: bool) -> Recipe:
    """In every stage, paths of linear attention run beside one of convolutions, from video.

    MPViT's ImageNet weights are not in timm, so the encoder starts from random ones, at the same
    rate as the rest. It has ReLU for Hardswish, and each block has its own kernels for the values,
    where the paper's share them along a path. At class size there are three stages, and the
    decoder normalises by batch.
    """
    encoder = mpvit(paper := size == "paper")
    if paper:
        decoder = NestedDecoder(encoder.channels, (64, 64, 128, 256, 512), paper)
        network = nets.EncoderDecoder(encoder, decoder, heads_for(decoder.channels[:4]))
        return from_video(network, kitti_epochs(20), pretrained)
    return from_video(
        nets.with_head(encoder, NestedDecoder(encoder.channels, (16, 16, 32, 64), paper))
    )


@method(
    "depthformer", "13", "published", "Li, Chen, Liu and Jiang, Machine Intelligence Research 2023"
)
def depthformer(
    size: str, pretrained: bool, loss: Loss | str = "silog", swin: str = "large"
) -> Recipe:
    """A transformer and one convolution run side by side, and deformable attention joins them.

    `swin` is "large" or "tiny", at paper size. A pixel of the convolution's map reads around its
    own place, where the original learns that point from the position code. The head is bounded,
    as its authors suggest. At class size each of two heads reads two points of three levels.
    """
    if size == "paper":
        encoder = HahiEncoder(TimmSwin(swin, pretrained), (64, 7), 512, heads=8, points=8)
        decoder = nets.DenseDepthDecoder(encoder.channels, encoder.channels[-1], last=64)
        regime = by_adam(1e-4, Budget(38_400, 16, (352, 704)))
        return from_labels(nets.with_head(encoder, decoder, upscale=1), loss, regime)
    encoder = HahiEncoder(small_swin(), (8, 3), 8, heads=2, points=2)
    small = nets.Climber(encoder.channels, (40, 24, 12), nets.UNetClimb)
    return from_labels(nets.with_head(encoder, small), loss)


@method("focal-wnet", "13", "idea", "Manimaran and Swaminathan, I2CT 2022")
def focal_wnet(size: str, pretrained: bool, loss: Loss | str = "silog") -> Recipe:
    """A DenseNet and a focal transformer encode apart, and one decoder reads both.

    Focal attention sees near tokens one by one, and far windows as summaries. Both encoders are
    small and see the same picture. The original's code reinterprets its tokens' memory as maps,
    which scrambles their places; here they keep them.
    """
    encoder = TwinEncoder((12, 32, 48, 64), (32, 48), grey=4)
    decoder = nets.Climber(encoder.channels, (40, 24, 16), nets.UNetClimb)
    return from_labels(nets.with_head(encoder, decoder), loss)


@method("pctdepth", "13", "idea", "Xia and colleagues, Neural Processing Letters 2024")
def pctdepth(
    size: str, pretrained: bool, loss: Loss | str = "silog", branches: str = "both"
) -> Recipe:
    """A ResNet and a Swin run in parallel, and exchange what they found after every stage.

    This is a reading of the survey and the abstract. The exchange is a gated blend, and the
    decoder's channel and spatial attention are in series. With `branches` set to "convolution" or
    "attention", both branches are of that kind: an ablation with about as many parameters.
    """
    local, distant = parallel.convolution_branch, parallel.attention_branch
    pairs = {"both": (local, distant), "convolution": (local,) * 2, "attention": (distant,) * 2}
    encoder = parallel.ParallelEncoder((12, 16, 32, 64), *choose(pairs, branches, "branches"))
    decoder = nets.Climber(encoder.channels, (40, 24, 12), parallel.dual_attention_climb)
    return from_labels(nets.with_head(encoder, decoder), loss)


def every_scale(step: Step) -> Tensor:
    """The mean over the network's scales of the L1 error in metres, each at its own size."""
    scales = predicted(step).scales
    errors = [losses.l1(one, resize_depth(step.batch.depth, one.shape[-2:])) for one in scales]
    return sum(errors[1:], errors[0]) / len(errors)


@method("dattnet", "13", "idea", "Astudillo and colleagues, Neural Computing and Applications 2023")
def dattnet(size: str, pretrained: bool) -> Recipe:
    """A ResNet first, then context attention beside self-attention on its coarsest map.

    This is a reading of the survey and the abstract. The two branches are added, skips are
    concatenated, and the L1 term on three scales has a weight of 0.01 for each metre.
    """
    encoder = nets.encoder_of(nets.Residual, (16, 32, 48, 80), (1, 1, 1))
    encoder.stages[-1].add_module("1", SelfAwareAttention(80, heads=4))
    decoder = nets.UNetDecoder(encoder.channels, (40, 24, 16), nets.elu_block)
    network = nets.EncoderDecoder(encoder, decoder, list(map(nets.small_head, decoder.channels)))
    terms = {"depth": (1, supervised(losses.silog_loss)), "scales": (0.01, every_scale)}
    return GENTLE.recipe({"depth": network}, terms, {"depth"}, "metric")


@method("roiformer", "13", "idea", "Xing, Shen, Ho and Tzes, AAAI 2023")
def roiformer(size: str, pretrained: bool, labels: float = 0.003) -> Recipe:
    """Depth and semantics consult each other by attention inside learned boxes, from video.

    This is a reading of the survey, the abstract and an unofficial implementation. There is one
    layer of attention at each of two scales, and no triplet loss on boundaries. The labels are the
    world's true ones. `labels` is their weight, small because the photometric pull is capped.
    """
    network = RoiFormer(nets.ConvEncoder(ENCODER_WIDTHS), (48, 24, 16), len(world.LABELS))
    base = from_video(network)
    terms = {**base.phases[0].terms, "labels": (labels, signals.labels)}
    return VIEWS.recipe(dict(base.networks), terms, {"neighbours", "semantic"}, "relative")
