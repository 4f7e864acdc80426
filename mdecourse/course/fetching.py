"""Downloading pretrained weights ahead of a class."""

from tqdm import tqdm

from mdecourse import methods
from mdecourse.errors import UserError


def fetch_weights(paper: bool = False) -> list[str]:
    """Build every recipe, which downloads what it needs. Returns a line on each that failed.

    Args:
        paper: Also the paper sizes, which no lesson needs.
    """
    wanted = [(name, "class") for name in methods.METHODS]
    if paper:
        wanted += [(m.name, "paper") for m in methods.METHODS.values() if m.fidelity == "published"]
    failures = []
    for name, size in tqdm(wanted, "fetching", delay=5):
        try:
            methods.build(name, size)
        except UserError as error:
            failures.append(f"{name} at {size} size: {error}")
    return failures
