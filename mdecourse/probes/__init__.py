"""Asking a network what it looks at, and which cues it believes."""

from mdecourse.probes.attribution import integrated_gradients, occlusion_map, receptive_field
from mdecourse.probes.interventions import cue_weights, ground_tilt, lone_car
from mdecourse.probes.patches import nearest_patches

__all__ = [
    "cue_weights",
    "ground_tilt",
    "integrated_gradients",
    "lone_car",
    "nearest_patches",
    "occlusion_map",
    "receptive_field",
]
