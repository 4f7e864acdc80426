"""Finding what is wrong with a learner's function: type and shape, then values, then gradients."""

import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from mdecourse.course.exercise import Case, Exercise, Feedback, Function
from mdecourse.randomness import seeded

Measure = Callable[[Function, Exercise, Case], Tensor]
Evidence = list[tuple[Measure, Case, Tensor]]  # All that the learner's function has given so far.


@dataclass(frozen=True)
class Finding:
    """Words that complete "Not yet: <name> ...", and the result and target to draw."""

    message: str
    comparison: tuple[Tensor, Tensor] | None = None


def diagnose(function: Function, exercise: Exercise) -> Finding | None:
    """Return the first thing that is wrong with `function`, or None."""
    evidence: Evidence = []
    with seeded("check"), torch.enable_grad():
        cases = exercise.cases()
        for stage in (_wrong_result, _wrong_gradient)[: 1 + bool(exercise.trained)]:
            for case in cases:
                try:
                    if finding := stage(
                        _watched(function, exercise, case), exercise, case, evidence
                    ):
                        return finding
                except Feedback as feedback:
                    return Finding(str(feedback))
    return None


def _result(function: Function, exercise: Exercise, case: Case) -> Tensor:
    return exercise.observe(function, *_copies(case.arguments))


def _gradient(function: Function, exercise: Exercise, case: Case) -> Tensor:
    arguments = _copies(case.arguments)
    inputs = [arguments[position].requires_grad_() for position in exercise.trained]
    output = exercise.observe(function, *arguments)
    if not output.requires_grad:
        return torch.zeros(sum(value.numel() for value in inputs))
    weights = torch.linspace(1, 2, output.numel()).view(output.shape)
    parts = torch.autograd.grad(output, inputs, weights, materialize_grads=True)
    return torch.cat([part.flatten() for part in parts])


def _wrong_result(
    function: Function, exercise: Exercise, case: Case, evidence: Evidence
) -> Finding | None:
    got, expected = (_result(one, exercise, case) for one in (function, exercise.reference))
    if not isinstance(got, Tensor):
        return Finding(_not_a_tensor(got))
    evidence.append((_result, case, got))
    if got.shape != expected.shape:
        usual = "Reduce it to one number." if expected.ndim == 0 else ""
        if got.squeeze().shape == expected.squeeze().shape and expected.ndim:
            usual = "Only a dimension of size 1 differs: " + (
                "keep it with `keepdim=True`, or add it with `[:, None]`."
                if got.ndim <= expected.ndim
                else "drop it with `[:, 0]`, or `squeeze` with a `dim`."
            )
        hint = _known_mistake(exercise, evidence) or usual or case.hint
        return Finding(
            f"returns shape {tuple(got.shape)} on {case.about}, where {tuple(expected.shape)} is "
            f"expected. {hint}".rstrip()
        )
    if got.dtype != expected.dtype:
        return Finding(
            f"returns {got.dtype} on {case.about}, where {expected.dtype} is expected. "
            + (case.hint or f"Convert it with `.to({expected.dtype})`.")
        )
    if _same(got, expected):
        return None

    if broken := int((~got.isfinite()).sum()):
        what = "NaN" if got.isnan().any() else "inf"
        symptom = f"returns {what}" + f" for {broken} of {got.numel()} values" * bool(got.ndim)
    elif got.ndim == 0:
        symptom = f"returns {got.item():.5g} instead of {expected.item():.5g}"
    else:
        wrong = (~_close(got, expected)).nonzero()
        first = tuple(wrong[0].tolist())
        symptom = (
            f"gets {len(wrong)} of {got.numel()} values wrong (at {list(first)}, "
            f"{got[first].item():.4g} instead of {expected[first].item():.4g})"
        )
    opening = "is right on ordinary input, but " if case.hint else ""
    hint = _known_mistake(exercise, evidence) or case.hint or _pattern(got, expected)
    return Finding(f"{opening}{symptom} on {case.about}. {hint}".rstrip(), (got, expected))


def _wrong_gradient(
    function: Function, exercise: Exercise, case: Case, evidence: Evidence
) -> Finding | None:
    opening = f"has the right values, but on {case.about} its gradient"
    try:
        got, expected = (_gradient(one, exercise, case) for one in (function, exercise.reference))
    except RuntimeError as error:
        return Finding(f"{opening} cannot be computed: {str(error).partition(':')[0]}.")
    if not got.isfinite().all():
        return Finding(
            f"{opening} is NaN or infinite, which would ruin a network in one step. `torch.where` "
            "hides a bad value but not its gradient: make the input safe before dividing or taking "
            f"a logarithm or root. {case.hint}".rstrip()
        )
    if case.hint or _same(got, expected):
        return None
    hint = _known_mistake(exercise, [*evidence, (_gradient, case, got)]) or (
        "Look for `.detach()`, `.item()` or `torch.tensor(...)` on something that should learn."
    )
    return Finding(f"{opening} is {'wrong' if got.any() else 'missing'}. {hint}", (got, expected))


def _not_a_tensor(got: object) -> str:
    if got is None:
        return "returns None. Is the `return` missing?"
    if isinstance(got, tuple) and hasattr(got, "indices"):
        return "returns both values and indices, as `min(dim=...)` does: take `.values`."
    if isinstance(got, tuple):
        return f"returns {len(got)} things, where one tensor is expected. Pick it, as in `[0]`."
    if callable(got):
        return "returns a function, not its result. Is a `()` missing?"
    return (
        f"returns the type {type(got).__name__}, not a tensor. Stay in PyTorch, without `.item()`, "
        "`float()` or NumPy."
    )


def _crash_advice(error: Exception, exercise: Exercise, case: Case) -> str:
    """What the error's own words give away comes before the exercise's usual suspects."""
    if "Boolean value of Tensor" in str(error):
        return (
            "Python's `if`, `and`, `max`, `min` and `a < x < b` take single values. On tensors, "
            "use `torch.where`, `&`, `torch.maximum`, `.clamp` and `(a < x) & (x < b)`. "
            "To ask whether a tensor was given, write `is not None`."
        )
    if "bitwise_and" in str(error) or "for &" in str(error):
        return "`&` acts before `<` and `>`, so bracket each test: `(a < x) & (x < b)`."
    if isinstance(error, NameError) or "required positional argument" in str(error):
        return ""
    return case.hint or (exercise.if_it_crashes and f"A common cause: {exercise.if_it_crashes}")


def _known_mistake(exercise: Exercise, evidence: Evidence) -> str:
    """A mistake must explain the cases that passed too: many give NaN on the same edge case."""
    for hint, mistake in exercise.mistakes.items():
        with suppress(RuntimeError, IndexError):  # A mistake may itself crash on an edge case.
            if all(_same(got, measure(mistake, exercise, case)) for measure, case, got in evidence):
                return hint
    return ""


def _pattern(got: Tensor, expected: Tensor) -> str:
    """Name a relation that holds everywhere between a wrong result and the right one."""
    got, expected = got.detach().double(), expected.double()
    if not got.isfinite().all():
        return ""
    if _same(got, -expected):
        return "The sign is reversed."
    factor = ((got * expected).sum() / expected.square().sum()).item()
    if got.numel() == 1:  # Any two numbers differ by some factor, so only a whole one is a clue.
        for ratio, way in [(factor, "large"), (1 / factor if factor else 0, "small")]:
            if 1.5 < ratio < 1e4 and abs(ratio - round(ratio)) < 1e-5 * ratio:
                return f"It is exactly {round(ratio)} times too {way}. What do you divide by?"
        return ""
    if factor != 0 and _same(got, factor * expected):
        return f"Every value is {factor:.4g} times what it should be."
    if _same(got, expected + (shift := (got - expected).mean())):
        return f"Every value is off by {shift:+.4g}."
    return ""


def _watched(function: Function, exercise: Exercise, case: Case) -> Function:
    """Turn a crash, or a change to an argument, into feedback."""

    def watched(*arguments: Any) -> Any:
        tensors = [(one, one.detach().clone()) for one in arguments if isinstance(one, Tensor)]
        try:
            result = function(*arguments)
        except Feedback:
            raise
        except Exception as error:
            if isinstance(error, NotImplementedError) and not error.args:
                raise Feedback("is unsolved. Replace the `raise` line with your code.") from None
            shapes = ", ".join(str(tuple(before.shape)) for _, before in tensors)
            given = f", given shapes {shapes}" if shapes else ""
            in_function = traceback.extract_tb(error.__traceback__)[1:2]
            lines = [
                f"stops with an error on {case.about}{given}.",
                *(f"    {frame.line}" for frame in in_function if frame.line),
                f"    {type(error).__name__}: {error}",
                _crash_advice(error, exercise, case),
            ]
            raise Feedback("\n".join(lines).rstrip()) from None
        if not all(_unchanged(after, before) for after, before in tensors):
            raise Feedback(
                "changes a tensor that it was given, which its caller still needs. Avoid "
                "`x[...] = `, `x += ` and methods such as `clamp_` on an argument, or `.clone()` "
                "it first."
            )
        return result

    return watched


def _unchanged(after: Tensor, before: Tensor) -> bool:
    return after.shape == before.shape and torch.allclose(after, before, 0, 0, equal_nan=True)


def _copies(arguments: Sequence[Any]) -> list[Any]:
    return [value.clone() if isinstance(value, Tensor) else value for value in arguments]


def _close(got: Tensor, expected: Tensor) -> Tensor:
    """Loose enough for another order of operations, or a small epsilon in a denominator."""
    got, expected = got.detach().double(), expected.detach().double()
    typical = expected.nan_to_num(0, 0, 0).abs().mean().item() or 0.1
    return torch.isclose(got, expected, rtol=2e-4, atol=1e-4 * typical, equal_nan=True)


def _same(got: Tensor, expected: Tensor) -> bool:
    return got.shape == expected.shape and bool(_close(got, expected).all())
