"""Checking one notebook in a process of its own, which may crash or hang at no cost to others."""

import json
import multiprocessing
import os
import signal
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from mdecourse.course.grading.answers import check_answer, load_answers

POSIX = os.name == "posix"


def check_apart(cells: list[str], names: list[str], seconds: float) -> dict[str, str]:
    """What is wrong with each answer. One that hangs or crashes costs only itself."""
    findings: dict[str, str] = {}
    while rest := [name for name in names if name not in findings]:
        found, ending = _attempt(cells, names, rest, seconds)
        if found is None:  # It did not get as far as the first check, and would not again.
            return findings | dict.fromkeys(rest, f"was not reached: the notebook {ending}")
        findings |= found
        if len(found) < len(rest):
            findings[rest[len(found)]] = ending
    return findings


def _attempt(
    cells: list[str], names: list[str], rest: list[str], seconds: float
) -> tuple[dict[str, str] | None, str]:
    # A fork server imports PyTorch once, which saves seconds for each notebook.
    context: Any = multiprocessing.get_context("forkserver" if POSIX else "spawn")
    context.set_forkserver_preload([__name__])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        report = Path(folder, "findings.jsonl")
        process = context.Process(target=_work, args=(cells, names, rest, report))
        process.start()
        try:
            process.join(seconds)
            ending = f"ran for over {seconds:g} s." if process.is_alive() else "crashed Python."
        finally:
            if POSIX:  # With whatever it has started.
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.join()
        if not report.exists():
            return None, ending
        return dict(map(json.loads, report.read_text().split("\n")[:-1])), ending


def _work(cells: list[str], names: list[str], rest: list[str], report: Path) -> None:
    if POSIX:
        os.setsid()
    (place := report.with_name("empty")).mkdir()
    os.chdir(place)
    torch.set_num_threads(1)
    for stream in (1, 2):  # A learner's prints must not land in the table.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    answers = load_answers(cells, names)
    with report.open("w", buffering=1) as file:
        for name in rest:
            print(json.dumps([name, check_answer(answers[name], name)]), file=file)
