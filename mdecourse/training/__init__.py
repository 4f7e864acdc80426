"""Training: `train("unet")`."""

from mdecourse.training.bare import bare_loop
from mdecourse.training.health import TrainingError, TrainingWarning
from mdecourse.training.runs import train

__all__ = ["TrainingError", "TrainingWarning", "bare_loop", "train"]
