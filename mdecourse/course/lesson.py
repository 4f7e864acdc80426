"""The calls that a lesson makes, and what it remembers between cells."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any

import torch

from mdecourse import viz
from mdecourse.course.diagnosis import diagnose
from mdecourse.course.drawing import draw_comparison
from mdecourse.course.exercises import EXERCISES
from mdecourse.course.scale import Scale, current_scale
from mdecourse.devices import best_device
from mdecourse.errors import UserError, choose


@dataclass
class Progress:
    """The state of the lesson that is running in this kernel."""

    solutions: bool = False  # In the solutions, whatever is wrong raises.
    solved: dict[str, bool] = field(default_factory=dict)
    called: set[str] = field(default_factory=set)


progress = Progress()


def begin(solutions: bool = False) -> Scale:
    """Start a lesson, and return the scale that it should run at."""
    progress.solutions = solutions
    torch.manual_seed(0)
    scale = current_scale()
    print(f"Running on the {best_device().type.upper()}, with MDECOURSE_SCALE={scale.name}.")
    return scale


def check(function: Callable[..., Any]) -> Callable[..., Any]:
    """Test an exercise. Returns your function if it is right, and else the reference version."""
    if not callable(function) or not hasattr(function, "__name__"):
        raise UserError("Give check the function itself, as in check(berhu), without calling it.")
    name = function.__name__
    exercise = choose(EXERCISES, name, "exercise")
    if function is exercise.reference:
        problem = (
            f"{name} is unsolved: this is the reference version. Run your own cell above first."
        )
    elif (finding := diagnose(function, exercise)) is None:
        progress.solved[name] = True
        print(f"Correct: {name} passes every check, and the lesson goes on with your version.")
        return _counted(function) if progress.solutions else function
    else:
        problem = f"Not yet: {name} {finding.message}"

    progress.solved[name] = False
    if progress.solutions:
        raise AssertionError(problem)
    for line in problem.splitlines():  # Jupyter would break a long line in the middle of a word.
        print(textwrap.fill(line, 88, break_on_hyphens=False))
    if function is not exercise.reference and finding and finding.comparison:
        viz.show(draw_comparison(*finding.comparison))
    print("The lesson goes on with the reference version until this passes.")
    return exercise.reference


def claim(holds: object, statement: str) -> None:
    """Test a result that the prose relies on. At class scale the solutions fail without it."""
    scale = current_scale().name
    if scale == "smoke":
        print(f"Not tested at smoke scale: {statement}")
    elif holds:
        print(f"Confirmed: {statement}")
    elif progress.solutions and scale == "class":
        raise AssertionError(f"The lesson says, wrongly: {statement}")
    else:
        print(f"Not so in this run (was a cell changed, or stopped early?): {statement}")


def finish() -> None:
    """Sum up the exercises. The solutions fail here if the lesson never used one of them."""
    if progress.solutions and (unused := set(progress.solved) - progress.called):
        raise AssertionError(f"No later cell calls the learner's {', '.join(sorted(unused))}.")
    unsolved = [name for name, solved in progress.solved.items() if not solved]
    rest = f" Still open: {', '.join(unsolved)}." if unsolved else ""
    print(
        f"Solved {len(progress.solved) - len(unsolved)} of {len(progress.solved)} exercises.{rest}"
    )


def _counted(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def counted(*args: Any, **kwargs: Any) -> Any:
        progress.called.add(function.__name__)
        return function(*args, **kwargs)

    return counted
