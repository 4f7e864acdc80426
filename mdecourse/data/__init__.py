"""Data sets, all giving the same `Sample`."""

from mdecourse.data.dataset import Dataset
from mdecourse.data.images import read_image
from mdecourse.data.loading import load, split_source
from mdecourse.data.motorcycle import motorcycle
from mdecourse.data.sample import Sample, stack

__all__ = ["Dataset", "Sample", "load", "motorcycle", "read_image", "split_source", "stack"]
