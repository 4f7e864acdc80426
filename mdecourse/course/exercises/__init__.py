"""The checks of every lesson's exercises, by the name of the function.

Each module in this folder belongs to one lesson, and lists its checks as `EXERCISES`.
"""

from importlib import import_module
from pkgutil import iter_modules

from mdecourse.course.exercise import Exercise

_CHECKS = [import_module(f"{__name__}.{one.name}").EXERCISES for one in iter_modules(__path__)]
EXERCISES: dict[str, Exercise] = {
    exercise.reference.__name__: exercise for lesson in _CHECKS for exercise in lesson
}
LESSONS = [[exercise.reference.__name__ for exercise in lesson] for lesson in _CHECKS]
