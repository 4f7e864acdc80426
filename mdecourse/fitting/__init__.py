"""Fitting one clip: `fit`, and the stages in it that need a network."""

from mdecourse.fitting.beliefs import filter_beliefs, predict_beliefs
from mdecourse.fitting.pipeline import fit
from mdecourse.fitting.refinement import refine, triplets
from mdecourse.fitting.results import Fit

__all__ = ["Fit", "filter_beliefs", "fit", "predict_beliefs", "refine", "triplets"]
