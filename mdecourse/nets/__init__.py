"""Networks. A depth network is an encoder, a decoder and a head."""

from mdecourse.nets.blocks import add_coordinates, conv_block, elu_block, merge_skip
from mdecourse.nets.decoders import UNetDecoder
from mdecourse.nets.depth import DepthNetwork, DepthOutputs, EncoderDecoder, small_unet
from mdecourse.nets.eigen import EigenNetwork
from mdecourse.nets.encoders import ConvEncoder, Encoder, TimmEncoder
from mdecourse.nets.heads import DepthHead, InverseDepthHead, LogDepthHead
from mdecourse.nets.pose import MaskNetwork, PoseNetwork, small_pose_network

__all__ = [
    "ConvEncoder",
    "DepthHead",
    "DepthNetwork",
    "DepthOutputs",
    "EigenNetwork",
    "Encoder",
    "EncoderDecoder",
    "InverseDepthHead",
    "LogDepthHead",
    "MaskNetwork",
    "PoseNetwork",
    "TimmEncoder",
    "UNetDecoder",
    "add_coordinates",
    "conv_block",
    "elu_block",
    "merge_skip",
    "small_pose_network",
    "small_unet",
]
