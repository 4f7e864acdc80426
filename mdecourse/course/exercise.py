"""What an exercise's check is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Function = Callable[..., Any]


@dataclass(frozen=True)
class Case:
    """Arguments to try. One with a hint is an edge case, whose gradient need only be finite."""

    about: str  # Completes "on ...".
    arguments: tuple[Any, ...]
    hint: str = ""


@dataclass(frozen=True)
class Exercise:
    """A package function that learners write again.

    Args:
        reference: The package's version.
        cases: Makes the inputs, ordinary ones first. Random numbers are seeded for it.
        mistakes: Hints, each with a function that makes that mistake. A learner whose results
            are the same as that function's gets the hint.
        trained: The positions of the arguments that gradients must reach.
        if_it_crashes: Advice on the slips that usually end in an exception.
        observe: Calls the function on a case's arguments, and returns the tensor to compare.
    """

    reference: Function
    cases: Callable[[], Sequence[Case]]
    mistakes: Mapping[str, Function]
    trained: tuple[int, ...] = ()
    if_it_crashes: str = ""
    observe: Function = lambda function, *arguments: function(*arguments)


class Feedback(Exception):
    """Raised by `Exercise.observe` with words that complete "Not yet: <name> ..."."""
