"""What lessons call: `begin`, `check`, `claim` and `finish`."""

from mdecourse.course.lesson import begin, check, claim, finish
from mdecourse.course.scale import Scale

__all__ = ["Scale", "begin", "check", "claim", "finish"]
