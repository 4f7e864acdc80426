"""Generating each lesson's two notebooks from its one source, `solutions/NN_topic.py`."""

import hashlib
import os
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from mdecourse import checkpoints, world
from mdecourse.course.exercises import EXERCISES
from mdecourse.course.inlining import imported_objects, inline, names_used
from mdecourse.errors import UserError
from mdecourse.files import atomic
from mdecourse.viz.display import WIDGET

try:
    import jupytext
    import nbformat
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError
    from nbformat import NotebookNode
except ImportError as error:
    raise UserError(f'Building needs {error.name}. Install it with: pip install ".[lab]"') from None

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def stamp() -> dict[str, int]:
    """The versions that a solution's outputs depend on, besides its cells."""
    return {"world": world.VERSION, "checkpoints": checkpoints.FORMAT}


def find_lessons(root: Path, names: Sequence[str]) -> list[Path]:
    """The sources of the named lessons ("7", "07" or "07_first_cnn"), or of all."""
    sources = sorted(root.glob("solutions/[0-9][0-9]_*.py"))
    if not sources:
        raise UserError(
            f"There is no solutions/NN_topic.py in {root}. Run this in the course's folder."
        )
    by_number = {source.stem[:2]: source for source in sources}
    wanted = {name: Path(name).stem.partition("_")[0].zfill(2) for name in names}
    if unknown := [name for name, number in wanted.items() if number not in by_number]:
        raise UserError(f"There is no lesson {unknown[0]}. Choose from: {', '.join(by_number)}.")
    return [by_number[number] for number in wanted.values()] or sources


def generate(source: Path, solutions: bool) -> NotebookNode:
    """Return the solutions' notebook or the learner's, without outputs."""
    cells = jupytext.reads(source.read_text(encoding="utf-8-sig"), "py:percent").cells
    exercises: list[str] = []
    tagged = [cell.source for cell in cells if "exercise" in cell.metadata.get("tags", [])]
    all_exercises = {thing.__name__ for text in tagged for thing in imported_objects(text)}
    ids: Counter[str] = Counter()
    for cell in cells:
        tags = cell.metadata.get("tags", [])
        cell.metadata = {"tags": tags} if tags else {}
        # An id follows from the cell's text, so adding a cell renames no other.
        name = hashlib.sha256(cell.source.encode()).hexdigest()[:8]
        if "exercise" in tags:
            objects = imported_objects(cell.source)
            exercises.append(_exercise_name(objects, source, all_exercises))
            name, cell.source = f"exercise-{exercises[-1]}", inline(objects, blank=not solutions)
        elif "show" in tags:
            cell.source = inline(imported_objects(cell.source), learners_own=exercises)
        elif solutions and cell.cell_type == "code":
            cell.source = cell.source.replace("course.begin()", "course.begin(solutions=True)")
        cell.id = f"{name}-{ids[name]}" if ids[name] else name
        ids[name] += 1
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    return nbformat.v4.new_notebook(cells=cells, metadata=metadata)


def build(source: Path, execute: bool = False) -> None:
    """Write both notebooks. Old outputs are kept for as long as no code cell changes."""
    learner_path, solutions_path = _paths(source)
    learner, solutions = generate(source, solutions=False), generate(source, solutions=True)
    if learner_path.exists() and _holds_work(_read(learner_path)):
        raise UserError(
            f"{learner_path} has been run or edited, and building would erase that. "
            "Move it to work/ or delete it first."
        )
    if execute:
        _execute(solutions, source)
    elif solutions_path.exists():
        _keep_outputs(solutions, _read(solutions_path))
    learner.metadata["mdecourse"] = {"cells": _digest(learner)}
    for notebook, path in [(learner, learner_path), (solutions, solutions_path)]:
        with atomic(path) as temporary:
            temporary.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


def require_current(source: Path) -> None:
    """Refuse notebooks that differ from their source, or whose outputs are missing or stale."""
    command = f"mdecourse build --execute {source.stem[:2]}"
    for path, solutions in zip(_paths(source), (False, True), strict=True):
        if not path.exists() or _digest(stored := _read(path)) != _digest(
            generate(source, solutions)
        ):
            raise UserError(f"{path} is not what {source.name} generates. Run: {command}")
        if solutions and stored.metadata.get("mdecourse") != stamp():
            raise UserError(f"The outputs of {path} are missing or out of date. Run: {command}")
        if not solutions and _holds_work(stored):
            raise UserError(f"{path} has outputs. Move it to work/, and run: mdecourse build")


def _paths(source: Path) -> tuple[Path, Path]:
    return source.parent.parent / "notebooks" / f"{source.stem}.ipynb", source.with_suffix(".ipynb")


def _read(path: Path) -> NotebookNode:
    try:
        return nbformat.read(path, as_version=4)
    except (ValueError, nbformat.ValidationError):
        raise UserError(f"{path} is not a notebook. Delete it and build again.") from None


def _digest(notebook: NotebookNode) -> str:
    cells = [
        (c.get("id"), c.cell_type, c.metadata.get("tags", []), c.source) for c in notebook.cells
    ]
    return hashlib.sha256(repr(cells).encode()).hexdigest()[:16]


def _holds_work(learner: NotebookNode) -> bool:
    edited = learner.metadata.get("mdecourse", {}).get("cells") != _digest(learner)
    return edited or any(cell.get("outputs") for cell in learner.cells)


def _exercise_name(objects: list, source: Path, exercises: set[str]) -> str:
    if len(objects) != 1 or objects[0].__name__ not in EXERCISES:
        raise UserError(f"{source.name}: an exercise cell imports one function that has a check.")
    if others := names_used(objects[0]) & (exercises - {objects[0].__name__}):
        raise UserError(
            f"{source.name}: {objects[0].__name__} calls the exercise {min(others)}, and importing "
            "that would replace the learner's version. Pass it as an argument."
        )
    return objects[0].__name__


def _code(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def _keep_outputs(new: NotebookNode, old: NotebookNode) -> None:
    same_code = [cell.source for cell in _code(new)] == [cell.source for cell in _code(old)]
    if same_code and "mdecourse" in old.metadata:
        new.metadata["mdecourse"] = old.metadata["mdecourse"]
        for cell, before in zip(_code(new), _code(old), strict=True):
            cell.outputs, cell.execution_count = before.outputs, before.execution_count


def _execute(notebook: NotebookNode, source: Path) -> None:
    """Run at class scale in an empty folder, and keep what a reader without a kernel can see."""
    client = NotebookClient(
        notebook, record_timing=False, store_widget_state=False, coalesce_streams=True
    )
    with tempfile.TemporaryDirectory() as folder:
        try:
            client.execute(cwd=folder, env=os.environ | {"MDECOURSE_SCALE": "class"})
        except CellExecutionError as error:
            cell = max(
                (c for c in _code(notebook) if c.execution_count), key=lambda c: c.execution_count
            )
            raise UserError(
                f"{source.name} failed in the cell that starts {cell.source[:50]!r}: "
                f"{error.ename}: {error.evalue}"
            ) from None
    for cell in _code(notebook):
        for output in cell.outputs:
            output.get("data", {}).pop(WIDGET, None)
            if output.output_type == "stream":  # Of a progress bar, only its last state.
                lines = output.text.replace("\r\n", "\n").split("\n")
                output.text = "\n".join(line.rpartition("\r")[2] for line in lines)
    notebook.metadata = {
        "kernelspec": KERNEL,
        "language_info": {"name": "python"},
        "mdecourse": stamp(),
    }
