"""Taking a learner's answers out of a notebook, and checking them. It runs the learner's code."""

import ast
import inspect
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

from mdecourse.course.diagnosis import diagnose
from mdecourse.course.exercises import EXERCISES, LESSONS
from mdecourse.errors import UserError

MAX_BYTES = 100_000_000  # A lesson with all its outputs has one million.
DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


def code_cells(path: Path) -> list[str]:
    """The source of a notebook's code cells."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"It has over {MAX_BYTES // 10**6} MB. Clear its outputs.")
        cells = json.loads(path.read_bytes())["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except UserError:
        raise
    except OSError as error:
        raise UserError(f"It cannot be read: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise UserError("It is not a notebook, or it is damaged.") from None


def exercises_of(cells: list[str]) -> list[str]:
    """All those of the lesson that these cells come from, even if some cells were deleted."""
    text = "\n".join(cells)
    defined, checked = (set(re.findall(form, text)) for form in (r"def (\w+)", r"check\((\w+)\)"))
    # A lesson may show or redefine another one's function, but it checks only its own.
    votes = [len(defined & {*names}) + 2 * len(checked & {*names}) for names in LESSONS]
    if not max(votes):
        raise UserError("It holds no exercise of this course.")
    return LESSONS[votes.index(max(votes))]


def load_answers(cells: list[str], names: list[str]) -> dict[str, Callable[..., Any] | str]:
    """The last function that is defined under each name, or else why there is none.

    The lesson itself is not run. Of an exercise's cell, the definitions and assignments are; of
    other cells, only the definitions and constants, so that an answer can use a helper.
    """
    space: dict[str, Any] = {"__name__": "__main__"}
    answers, problems = {}, dict.fromkeys(names, "is missing from the notebook.")
    for cell in cells:
        own = [name for name in names if re.search(rf"^def {name}\b", cell, re.MULTILINE)]
        try:
            statements = ast.parse(TransformerManager().transform_cell(cell)).body
        except (SyntaxError, ValueError) as error:
            problems |= dict.fromkeys(own, f"has a syntax error: {error}.")
            continue
        for statement in [one for one in statements if _is_wanted(one, bool(own))]:
            # As in a notebook, one line that fails does not undo the others.
            with suppress(Exception):
                exec(compile(ast.Module([statement], []), "<notebook>", "exec"), space)
                if isinstance(statement, ast.FunctionDef) and statement.name in names:
                    answers[statement.name] = space[statement.name]
    space |= answers
    return {name: answers.get(name, problems[name]) for name in names}


def check_answer(answer: Callable[..., Any] | str, name: str) -> str:
    """What is wrong with one of `load_answers`; "" if nothing is."""
    if isinstance(answer, str):
        return answer
    finding = diagnose(_unaided(answer, name), EXERCISES[name])
    return "" if finding is None else finding.message


def _is_wanted(statement: ast.stmt, in_exercise: bool) -> bool:
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
        return not calls or (in_exercise and "check(" not in ast.unparse(statement))
    return isinstance(statement, DEFINITIONS)


def _unaided(answer: Callable[..., Any], name: str) -> Callable[..., Any]:
    """The answer, with the package's own version out of order while it runs."""

    @wraps(answer)
    def alone(*arguments: Any, **more: Any) -> Any:
        with _disabled(inspect.unwrap(EXERCISES[name].reference)):
            return answer(*arguments, **more)

    return alone


@contextmanager
def _disabled(function: Any) -> Iterator[None]:
    """Swapping its code reaches it under every name that it has been imported by."""

    def refuse(*_: Any, **__: Any) -> None:
        raise RuntimeError("An answer may not call the package's own version of itself.")

    code, function.__code__ = function.__code__, refuse.__code__
    try:
        yield
    finally:
        function.__code__ = code
