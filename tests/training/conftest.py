import signal

import pytest


@pytest.fixture
def press_stop():
    """Make a `watch` that sends the signal of Ctrl-C and of a notebook's stop button."""

    def make(at, times=1):
        def watch(model):
            for _ in range(times * (model.step == at)):
                signal.raise_signal(signal.SIGINT)

        return watch

    return make
