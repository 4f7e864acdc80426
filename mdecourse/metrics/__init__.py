"""Scoring depth as the field does: resize, mask, align, clamp, compare."""

from mdecourse.metrics.alignment import ALIGNMENT_FOR, align_inverse, align_median, median
from mdecourse.metrics.errors import depth_errors
from mdecourse.metrics.protocols import PROTOCOLS, Protocol
from mdecourse.metrics.scoring import Score, average, score

__all__ = [
    "ALIGNMENT_FOR",
    "PROTOCOLS",
    "Protocol",
    "Score",
    "align_inverse",
    "align_median",
    "average",
    "depth_errors",
    "median",
    "score",
]
