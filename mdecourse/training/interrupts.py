"""Letting a step finish when the user presses stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def stop_requests() -> Iterator[threading.Event]:
    """Yield an event that Ctrl-C, or a notebook's stop button, sets instead of raising.

    A second press leaves the block at once. Either way the code after the block goes on.
    """
    requested = threading.Event()

    def request(*_: object) -> None:
        if requested.is_set():
            raise KeyboardInterrupt
        requested.set()

    listens = threading.current_thread() is threading.main_thread()  # Only it gets signals.
    previous = signal.signal(signal.SIGINT, request) if listens else None
    try:
        with suppress(KeyboardInterrupt):
            yield requested
    finally:
        if listens:
            signal.signal(signal.SIGINT, previous or signal.default_int_handler)
