"""Shows the progress of a long command on a terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from bayesdec_gui.core.util.progress import Progress

_SECONDS_BEFORE_SHOWING = 1.0
_SECONDS_BETWEEN_UPDATES = 0.1


@contextmanager
def terminal_progress(task: str) -> Iterator[Progress]:
    """Yield a callback that keeps one line of standard error up to date, and clear that line at the end.

    Nothing is written for quick work, or if standard error is a file or a pipe.
    """
    is_terminal = sys.stderr is not None and sys.stderr.isatty()
    next_update, line = time.monotonic() + _SECONDS_BEFORE_SHOWING, ""

    def show(share: float) -> None:
        nonlocal next_update, line
        if is_terminal and time.monotonic() >= next_update:
            next_update, line = time.monotonic() + _SECONDS_BETWEEN_UPDATES, f"{task} {share:4.0%}"
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
