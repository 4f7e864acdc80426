"""Depth without learning."""

from mdecourse.classic import stereo

__all__ = ["stereo"]
