"""The one kind of error that is the user's to fix."""

from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")


class UserError(ValueError):
    """Bad input or settings. The message is one line that names the cause and the cure."""


def choose(options: Mapping[str, T], name: str, what: str) -> T:
    """Look `name` up, or say which names there are."""
    if name not in options:
        raise UserError(f"Unknown {what} {name!r}. Choose from: {', '.join(options) or 'none'}.")
    return options[name]
