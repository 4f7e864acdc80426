"""Run each lesson's solutions at class scale from a cold cache; print time and peak memory.

python benchmarks/lessons.py [LESSON ...]
"""

import os
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from mdecourse.course import builder

PEAK = """
import resource, sys
unit = 1 if sys.platform == "darwin" else 1024
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit)
"""


def seconds(cell: nbformat.NotebookNode) -> float:
    start, end = (
        datetime.fromisoformat(cell.metadata.execution[f"iopub.status.{state}"])
        for state in ("busy", "idle")
    )
    return (end - start).total_seconds()


def main() -> None:
    print("| Lesson | Seconds | Slowest cell (s) | Kernel's peak memory (GB) |")
    print("|---" * 4 + "|")
    for source in builder.find_lessons(Path(__file__).parent.parent, sys.argv[1:]):
        notebook = builder.generate(source, solutions=True)
        notebook.cells.append(nbformat.v4.new_code_cell(PEAK))
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            settings = {"MDECOURSE_SCALE": "class", "MDECOURSE_CACHE": folder}
            NotebookClient(notebook).execute(cwd=folder, env=os.environ | settings)
            total = time.perf_counter() - start
        slowest = max(seconds(cell) for cell in notebook.cells if cell.cell_type == "code")
        peak = int(notebook.cells[-1].outputs[0].text) / 1e9
        print(f"| {source.stem} | {total:.0f} | {slowest:.0f} | {peak:.2f} |", flush=True)


if __name__ == "__main__":
    main()
