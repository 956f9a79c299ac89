"""Runs slow work off the GUI thread."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from PySide6.QtCore import QObject, QTimer, Signal

from bayesdec_gui.util.effort import USUAL_EFFORT, Effort
from bayesdec_gui.util.progress import Cancelled, Progress


class Task(QObject):
    """Runs one job at a time on a worker thread. Starting another cancels the last, whose result is never reported.

    The worker touches no Qt object: a timer polls it, so the window may close at any moment.
    """

    finished = Signal(object)
    """Carries the job's result."""
    failed = Signal(Exception)
    progress_changed = Signal(float)
    """Carries the share done so far, from 0 to 1."""

    def __init__(self, parent: QObject, effort: Effort = USUAL_EFFORT) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(1)
        self._cancelled = threading.Event()
        self._future: Future[object] | None = None
        self._share_done = [0.0]
        self._timer = QTimer(self, interval=effort.poll_milliseconds)
        self._timer.timeout.connect(self._poll)

    def start(self, work: Callable[[Progress], object], delay: float = 0.0) -> None:
        """Run `work`, which takes a progress callback, after `delay` seconds.

        The delay spares a run of quick edits from competing with work that would be dropped anyway.
        """
        self.cancel()
        # Each job gets its own flag and its own one-item list, so a cancelled job cannot disturb the next.
        cancelled = self._cancelled = threading.Event()
        share_done = self._share_done = [0.0]

        def progress(done: float) -> None:
            if cancelled.is_set():
                raise Cancelled
            share_done[0] = max(share_done[0], done)

        self._future = self._pool.submit(lambda: None if cancelled.wait(delay) else work(progress))
        self._timer.start()

    def cancel(self) -> None:
        """Drop the present job. If it is running, it stops when it next reports its progress."""
        self._cancelled.set()
        self._timer.stop()
        self._future = None

    def close(self) -> None:
        """Drop the present job and let the worker thread end. No job may be started afterwards."""
        self.cancel()
        self._pool.shutdown(wait=False)

    def _poll(self) -> None:
        """Emit the job's result or its error if it has ended, or else its progress."""
        if (future := self._future) is not None and future.done():
            self.cancel()
            if (error := future.exception()) is not None:
                self.failed.emit(error)
            else:
                self.finished.emit(future.result())
        else:
            self.progress_changed.emit(self._share_done[0])
