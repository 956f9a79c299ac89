"""Slow work off the GUI thread."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from PySide6.QtCore import QObject, QTimer, Signal

from bayesdec_gui.core.util.effort import USUAL_EFFORT, Effort
from bayesdec_gui.core.util.progress import Cancelled, Progress


class Task(QObject):
    """One job at a time. Starting another cancels the last, whose result is then never reported.

    The worker touches no Qt object: a timer looks in on it, so the window may close at any moment.
    """

    finished = Signal(object)
    failed = Signal(Exception)
    advanced = Signal(float)
    """The share done so far."""

    def __init__(self, parent: QObject, effort: Effort = USUAL_EFFORT) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(1)
        self._unwanted = threading.Event()
        self._future: Future[object] | None = None
        self._share = [0.0]
        self._timer = QTimer(self, interval=effort.poll_milliseconds)
        self._timer.timeout.connect(self._look_in)

    def start(self, work: Callable[[Progress], object], delay: float = 0.0) -> None:
        """`delay`, in seconds, spares a run of quick edits from competing with work that will be dropped."""
        self.cancel()
        unwanted = self._unwanted = threading.Event()

        share = self._share = [0.0]

        def progress(done: float) -> None:
            if unwanted.is_set():
                raise Cancelled
            share[0] = max(share[0], done)

        self._future = self._pool.submit(lambda: None if unwanted.wait(delay) else work(progress))
        self._timer.start()

    def cancel(self) -> None:
        self._unwanted.set()
        self._timer.stop()
        self._future = None

    def _look_in(self) -> None:
        if (future := self._future) is not None and future.done():
            self.cancel()
            if (error := future.exception()) is not None:
                self.failed.emit(error)
            else:
                self.finished.emit(future.result())
        else:
            self.advanced.emit(self._share[0])
