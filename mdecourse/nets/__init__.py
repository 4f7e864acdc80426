"""Networks. A depth network is an encoder, a decoder and a head."""

from mdecourse.nets.adversarial import PatchCritic, Refined
from mdecourse.nets.blocks import Residual, add_coordinates, conv_block, elu_block, merge_skip
from mdecourse.nets.camera import CameraAware, camera_maps
from mdecourse.nets.crf import NeuralField, field_matrix
from mdecourse.nets.decoders import Climber, UNetClimb, UNetDecoder
from mdecourse.nets.densedepth import DenseDepthDecoder, DenseNetEncoder
from mdecourse.nets.depth import (
    DepthNetwork,
    DepthOutputs,
    EncoderDecoder,
    Wrapper,
    small_head,
    small_unet,
    with_head,
)
from mdecourse.nets.dorn import OrdinalNetwork, SceneModule, bin_edges, depth_from_beliefs
from mdecourse.nets.eigen import EigenNetwork
from mdecourse.nets.encoders import ConvEncoder, Encoder, Stages, TimmEncoder
from mdecourse.nets.fcrn import UpProjection, UpProjectionDecoder
from mdecourse.nets.heads import DepthHead, InverseDepthHead, LogDepthHead
from mdecourse.nets.hourglass import Hourglass, HourglassDecoder, Inception
from mdecourse.nets.mobile import encoder_of
from mdecourse.nets.motion import ObjectMotion, ResidualFlow
from mdecourse.nets.plugs import plug_in
from mdecourse.nets.pose import CalibratingPoseNetwork, MaskNetwork, PoseNetwork, small_pose_network
from mdecourse.nets.segments import Segments

__all__ = [
    "CalibratingPoseNetwork",
    "CameraAware",
    "Climber",
    "ConvEncoder",
    "DenseDepthDecoder",
    "DenseNetEncoder",
    "DepthHead",
    "DepthNetwork",
    "DepthOutputs",
    "EigenNetwork",
    "Encoder",
    "EncoderDecoder",
    "Hourglass",
    "HourglassDecoder",
    "Inception",
    "InverseDepthHead",
    "LogDepthHead",
    "MaskNetwork",
    "NeuralField",
    "ObjectMotion",
    "OrdinalNetwork",
    "PatchCritic",
    "PoseNetwork",
    "Refined",
    "Residual",
    "ResidualFlow",
    "SceneModule",
    "Segments",
    "Stages",
    "TimmEncoder",
    "UNetClimb",
    "UNetDecoder",
    "UpProjection",
    "UpProjectionDecoder",
    "Wrapper",
    "add_coordinates",
    "bin_edges",
    "camera_maps",
    "conv_block",
    "depth_from_beliefs",
    "elu_block",
    "encoder_of",
    "field_matrix",
    "merge_skip",
    "plug_in",
    "small_head",
    "small_pose_network",
    "small_unet",
    "with_head",
]
