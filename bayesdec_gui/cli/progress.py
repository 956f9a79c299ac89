"""Shows the progress of a long command on a terminal."""

import sys
import time

_SECONDS_BEFORE_SHOWING = 1.0
_SECONDS_BETWEEN_UPDATES = 0.1


class ProgressLine:
    """Keeps one line of standard error up to date. It writes nothing for quick work, or to a file or a pipe."""

    def __init__(self) -> None:
        self._width = 0
        self.restart()

    def restart(self) -> None:
        """Count the time from now."""
        self._started = time.monotonic()
        self._next_update = self._started + _SECONDS_BEFORE_SHOWING

    def show(self, share: float) -> None:
        """Show the time so far, and the share of the present step that is done."""
        now = time.monotonic()
        if now >= self._next_update and sys.stderr is not None and sys.stderr.isatty():
            line = f"Working for {now - self._started:.0f} s; this step is {share:.0%} done"
            self._next_update, self._width = now + _SECONDS_BETWEEN_UPDATES, max(self._width, len(line))
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        """Erase the line, so that other output can take its place."""
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
            self._width = 0
