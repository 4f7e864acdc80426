"""Three supervised networks that start from ImageNet's encoders (lesson 08)."""

from collections.abc import Callable

import torch
from torch import Tensor

from mdecourse import losses, nets
from mdecourse.errors import require_between
from mdecourse.geometry import resize_depth, resize_image
from mdecourse.methods.budgets import LABELS, by_adam
from mdecourse.methods.recipe import Budget, Recipe
from mdecourse.methods.registry import method
from mdecourse.methods.step import Step
from mdecourse.methods.supervised import Loss, from_labels
from mdecourse.methods.terms import predicted
from mdecourse.nets.depth import DECODER_WIDTHS, ENCODER_WIDTHS


@method("fcrn", "08", "published", "Laina, Rupprecht, Belagiannis, Tombari and Navab, 3DV 2016")
def fcrn(size: str, pretrained: bool, loss: Loss | str = "berhu") -> Recipe:
    """Residual up-projections grow a depth map from the coarsest features alone, under berHu.

    At both sizes the head is the course's bounded one, without dropout, and the only augmentation
    is a flip. At paper size the optimiser is Adam. At class size the encoder is the small U-Net's,
    from random weights, and there are three up-projections.

    Diagnosis: berHu, which is in metres, accounts for a third of its gap to `unet`, as the row
    `unet,loss=berhu` shows. The rest comes with the decoder, which has no skip connections and is
    worst at edges: at this size, a map of 4 x 12 cells must carry every outline.
    """
    paper = size == "paper"
    encoder = (
        nets.TimmEncoder("resnet50.a1_in1k", pretrained)
        if paper
        else nets.ConvEncoder(ENCODER_WIDTHS)
    )
    widths = (1024, 512, 256, 128, 64) if paper else (64, 32, 16, 8)
    decoder = nets.UpProjectionDecoder(encoder.channels, widths)
    network = nets.EncoderDecoder(encoder, decoder, [nets.small_head(widths[-1], 2 - paper)])
    regime = by_adam(1e-4, Budget(100_000, 16, (228, 304))) if paper else LABELS
    return from_labels(network, loss, regime)


@method("densedepth", "08", "published", "Alhashim and Wonka, arXiv 1812.11941, 2018")
def densedepth(size: str, pretrained: bool, loss: Loss | str = "densedepth") -> Recipe:
    """A pretrained encoder does the seeing, so a plain decoder and few labels are enough.

    At both sizes the head is the course's bounded one, holes are left out of the loss where the
    paper inpaints them, SSIM has 3 x 3 windows, colours are not permuted, and the loss is on
    80 m / depth, indoors too. At class size the encoder is the first three stages of a pretrained
    ResNet-18, and the optimiser is still Adam.
    """
    paper = size == "paper"
    encoder = (
        nets.DenseNetEncoder(pretrained)
        if paper
        else nets.TimmEncoder("resnet18.a1_in1k", pretrained, out_indices=(0, 1, 2, 3))
    )
    decoder = nets.DenseDepthDecoder(encoder.channels, 1664 if paper else 96)
    head = nets.small_head(decoder.channels[0], 2 - paper)
    network = nets.EncoderDecoder(encoder, decoder, [head])
    if paper:
        return from_labels(network, loss, by_adam(1e-4, Budget(20 * 50_000 // 8, 8, (480, 640))))
    return from_labels(network, loss, by_adam(2e-3, LABELS.budget))


@method("dorn", "08", "published", "Fu, Gong, Wang, Batmanghelich and Tao, CVPR 2018")
def dorn(
    size: str,
    pretrained: bool,
    bins: int = 0,
    edges: Callable[[float, float, int], Tensor] = nets.bin_edges,
    loss: Callable[[Tensor, Tensor, Tensor], Tensor] = losses.ordinal_loss,
) -> Recipe:
    """Ask "is it farther than this?" at thresholds that widen with depth, and count the yeses.

    There are 80 `bins` at paper size, and 48 at class size, from 1 m up. A threshold has one logit
    where the paper has a softmax of two, the depths are not shifted, and a bin's middle is the
    geometric one. At paper size the optimiser is Adam, and normalisation is not frozen. At class
    size a narrow scene module sits between the small U-Net's encoder and decoder.
    """
    paper = size == "paper"
    require_between("bins", bins := bins or (80 if paper else 48), 2, 1000)
    cuts = torch.as_tensor(edges(1, 80 if paper else 120, bins))

    def ordinal(step: Step) -> Tensor:
        logits, truth = predicted(step).extra("logits"), step.batch.depth
        if paper:
            logits = resize_image(logits, step.batch.size)
        else:  # A quarter of the work.
            truth = resize_depth(truth, logits.shape[-2:])
        return loss(logits, truth, step.network("depth").edges[1:-1])

    if paper:
        trunk = nets.TimmEncoder("resnet101s.gluon_in1k", pretrained, output_stride=8)
        scene = nets.SceneModule(2048, 512, 2048, (6, 12, 18), grid=(4, 5), dropout=0.5)
        networks = {"depth": nets.OrdinalNetwork(trunk, scene, None, cuts)}
        regime = by_adam(1e-4, Budget(300_000, 3, (385, 513)))
        return regime.recipe(networks, {"depth": (1, ordinal)}, {"depth"}, "metric")
    encoder, width = nets.ConvEncoder(ENCODER_WIDTHS), ENCODER_WIDTHS[-1]
    scene = nets.SceneModule(width, 24, width, (1, 2, 3), grid=(1, 3), dropout=0)
    decoder = nets.UNetDecoder(encoder.channels, DECODER_WIDTHS)
    networks = {"depth": nets.OrdinalNetwork(encoder, scene, decoder, cuts)}
    return LABELS.recipe(networks, {"depth": (1, ordinal)}, {"depth"}, "metric")
