"""Depth networks whose encoders are transformers (lesson 12)."""

from mdecourse import nets
from mdecourse.methods.budgets import GENTLE, by_adam
from mdecourse.methods.recipe import Budget, Recipe
from mdecourse.methods.registry import method
from mdecourse.methods.supervised import Loss, from_labels
from mdecourse.methods.video import from_video, heads_for, kitti_epochs
from mdecourse.nets.swin import WINDOW, TimmSwin, small_swin
from mdecourse.nets.transformers import trap
from mdecourse.nets.transformers.dwinformer import DualCrossAttention, dual_attention
from mdecourse.nets.transformers.pixelformer import PixelFormer
from mdecourse.nets.transformers.saunet import GatedAddition
from mdecourse.nets.transformers.swindepth import CascadedDecoder, swindepth_encoder
from mdecourse.nets.transformers.vit import Reassembled, VisionTransformer


@method("vit", "12", "idea", "Dosovitskiy and colleagues, ICLR 2021; Ranftl and others, ICCV 2021")
def vit(size: str, pretrained: bool, loss: Loss | str = "log-l1") -> Recipe:
    """Cut the picture into patches, and let every patch attend to every other, in every layer.

    ViT classifies. As in DPT, the tokens of several layers are laid out as maps of several sizes
    for a convolutional decoder. This one has three narrow blocks, patches of 8, a fixed code of
    waves for position, no class token and no pretraining.
    """
    encoder = Reassembled(VisionTransformer(64, depth=3, heads=2), (16, 32, 64), (4, 2, 1))
    decoder = nets.Climber(encoder.channels, (24, 16), nets.UNetClimb)
    return from_labels(nets.with_head(encoder, decoder), loss)


@method("swindepth", "12", "published", "Shim and Kim, ICRA 2023")
def swindepth(size: str, pretrained: bool) -> Recipe:
    """A Swin encoder, and a decoder whose every output sees all the coarser levels, from video.

    The authors' ImageNet weights are not in timm, so the encoder starts from random ones. Each
    stage is normalised after its blocks and not while merging, and pooled maps are not normalised.
    At class size patches are 4 wide, and there is one output, at the finest level's own size.
    """
    if size == "paper":
        encoder = swindepth_encoder()
        decoder = CascadedDecoder(encoder.channels, 128, scales=4, zoom=2)
        network = nets.EncoderDecoder(encoder, decoder, heads_for(decoder.channels, kernel=1))
        return from_video(network, kitti_epochs(40), pretrained)
    encoder = small_swin()
    decoder = CascadedDecoder(encoder.channels, 24, scales=1, zoom=1)
    return from_video(nets.with_head(encoder, decoder, upscale=4))


@method("pixelformer", "12", "published", "Agarwal and Arora, WACV 2023")
def pixelformer(
    size: str, pretrained: bool, loss: Loss | str = "silog", swin: str = "large"
) -> Recipe:
    """Queries climb the skips by cross-attention, and vote among bins that each image chooses.

    `swin` is "large" or "tiny", at paper size. The 12.5 M weights that the original never calls
    are left out. At class size there are three levels and 32 bins up to 100 m, and each token
    votes for 2 x 2 pixels.
    """
    if size == "paper":
        network = PixelFormer(
            TimmSwin(swin, pretrained), (512, 1024, 512, 256, 128), 7, 4, 256, 80, 1
        )
        return from_labels(network, loss, by_adam(4e-5, Budget(20 * 23_158 // 8, 8, (352, 1120))))
    return from_labels(
        PixelFormer(small_swin(), (32, 64, 48, 24), WINDOW, 2, 32, 100, 2), loss, GENTLE
    )


@method("trap-attention", "12", "published", "Ning and Gan, CVPR 2023")
def trap_attention(size: str, pretrained: bool, loss: Loss | str = "silog") -> Recipe:
    """Fixed waves switch features on and off, as a decoder's stand-in for attention.

    The paper size is Trap-S. A block that changes the width starts with a layer scale of 1. At
    class size the encoder is a plain transformer of four blocks, which gives two maps.
    """
    if size == "paper":
        name, blocks = "xcit_small_12_p8_224.fb_in1k", tuple(range(2, 12))
        trunk = nets.TimmEncoder(name, pretrained, out_indices=blocks)
        encoder = trap.BlockSelection(trunk, (64, 96, 192, 384, 768), (4, 2, 1, 1 / 2, 1 / 4))
        network = nets.with_head(encoder, trap.TrapDecoder(encoder.channels, 32), upscale=1)
        return from_labels(network, loss, by_adam(1e-4, Budget(320_000, 2, (352, 1120))))
    encoder = trap.BlockSelection(VisionTransformer(48, depth=4, heads=1), (16, 48), (2, 1))
    network = nets.with_head(encoder, trap.TrapDecoder(encoder.channels, 16), upscale=4)
    return from_labels(network, loss)


@method("dwinformer", "12", "idea", "Rahman and Fattah, IEEE Sensors Journal 2023")
def dwinformer(size: str, pretrained: bool, loss: Loss | str = "silog") -> Recipe:
    """Local and global windows take turns, in the encoder and as cross-attention on the skips.

    This is a reading of the survey and the abstract, which do not say how the global window is
    made or who asks. Here it is the whole map averaged down to one window, and the decoder asks.
    """
    encoder = small_swin(dual_attention)
    decoder = nets.Climber(encoder.channels, (48, 24), DualCrossAttention)
    return from_labels(nets.with_head(encoder, decoder, upscale=4), loss, GENTLE)


@method("sau-net", "12", "idea", "Zhao, Song and Wang, IEEE Access 2023")
def sau_net(size: str, pretrained: bool) -> Recipe:
    """A Swin encoder whose skips pass through attention and are then added, from video.

    This is a reading of the survey, which does not give the form of that attention. Here it is a
    gate on each pixel, decided by the skip and the decoder together. The loss is Monodepth2's, and
    the pose network is the course's. The block that "reassigns" pixels is left out.
    """
    encoder = small_swin()
    decoder = nets.Climber(encoder.channels, (40, 24), GatedAddition)
    return from_video(nets.with_head(encoder, decoder, upscale=4))
