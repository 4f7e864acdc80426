"""The layout of the package, and the files that install it."""

import ast
import importlib.util
import re
import tomllib
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = [
    "errors extras files randomness devices validation",
    "geometry",
    "world weather metrics",
    "data nets losses classic",
    "methods",
    "model blind checkpoints training evaluation odometry prediction comparison deployment probes"
    " foundation fitting",
    "viz",
    "course cli __main__ __init__",
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names.split()}


def test_imports_go_down_the_layers_and_never_in_a_cycle():
    uses = {}
    for path in (ROOT / "mdecourse").rglob("*.py"):
        part = path.relative_to(ROOT / "mdecourse").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("mdecourse"):
                names = node.module.split(".")[1:2] or [alias.name for alias in node.names]
                uses.setdefault(part, set()).update(set(names) - {part})
    assert [(a, b) for a in uses for b in uses[a] if LEVEL[b] > LEVEL[a]] == []
    TopologicalSorter(uses).prepare()  # Raises on a cycle.


def test_the_conda_environment_lists_the_same_requirements():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    text = (ROOT / "environment.yml").read_text().replace("pytorch-cpu", "torch")
    listed = set(
        re.findall(r"^ +- (\S+>=\S+)", text.replace("matplotlib-base", "matplotlib"), re.M)
    )
    extras = project["optional-dependencies"]
    assert listed == {*project["dependencies"], *extras["deploy"], *extras["hub"], *extras["lab"]}


@pytest.fixture
def start(tmp_path, monkeypatch):
    """A copy of start.py in a folder of its own, whose commands are recorded instead of run."""
    for name in ("start.py", "pyproject.toml"):
        (tmp_path / name).write_bytes((ROOT / name).read_bytes())
    spec = importlib.util.spec_from_file_location("start", tmp_path / "start.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    module.calls, module.outcome = [], lambda: 0

    def call(command, **_):
        module.calls.append(" ".join(command[2:]))
        module.PYTHON.parent.mkdir(parents=True, exist_ok=True)
        module.PYTHON.touch()
        return 0 if command[2] == "venv" else module.outcome()

    monkeypatch.setattr("subprocess.call", call)
    return module


def test_an_interrupted_install_is_repaired_and_a_finished_one_is_not_repeated(start):
    def interrupt():
        raise KeyboardInterrupt

    start.outcome = interrupt
    with pytest.raises(KeyboardInterrupt):
        start.install()
    start.outcome = lambda: 0
    start.install(), start.install()
    (start.ROOT / "pyproject.toml").write_text("changed")
    start.install()
    installs = [call for call in start.calls if call.startswith("pip install")]
    assert ["--ignore-installed" in call for call in installs] == [False, True, False]


def test_a_learners_copy_is_never_overwritten(start):
    (start.ROOT / "notebooks").mkdir()
    (start.ROOT / "notebooks/07_b.ipynb").write_text("blank")
    start.copy_lessons()[0].write_text("my answers")
    (start.ROOT / "notebooks/03_a.ipynb").write_text("new lesson")
    assert [path.read_text() for path in start.copy_lessons()] == ["new lesson", "my answers"]


def test_a_failed_check_fails_the_test_command(start):
    start.outcome = lambda: int("mypy" in start.calls[-1])
    with pytest.raises(SystemExit, match="Failed: mypy"):
        start.test(full=False)
