"""Computes the slow results that the views have asked for, one after another."""

import time
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from bayesdec_gui.gui.state.tasks import Task
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Deferred, Pending
from bayesdec_gui.util.effort import USUAL_EFFORT, Effort

_SECONDS_BEFORE_PROGRESS = 0.7


class Background(QObject):
    """Keeps a queue of slow results, and computes them in turn on a worker thread."""

    progressed = Signal()
    """Emitted when a result is ready, and when work is halted or resumed."""
    status = Signal(object)
    """Carries the share done, from 0 to 1, once work has gone on for a while; or None when there is none to show."""

    def __init__(self, parent: QObject, effort: Effort = USUAL_EFFORT) -> None:
        super().__init__(parent)
        self._delay = effort.background_delay
        self.requests_made = 0
        """How often `schedule` has been called. A view reads it to learn whether it asked for anything slow."""
        self.halt_reason = ""
        """The reason why work is halted until the next edit or `resume`, or "" if it is not."""
        self._queue: list[Deferred[Any]] = []  # includes the one that is running
        self._running: Deferred[Any] | None = None
        self._started_at: float | None = None
        self._task = Task(self, effort)
        self._start_timer = QTimer(self, singleShot=True, interval=0)
        self._start_timer.timeout.connect(self._start_next)
        self._task.finished.connect(self._on_finished)
        self._task.failed.connect(self._on_failed)
        self._task.progress_changed.connect(self._report_progress)

    @property
    def is_idle(self) -> bool:
        """Whether no result is queued or being computed."""
        return not self._queue

    @property
    def pending(self) -> Pending:
        """What to show in place of a result that is not ready: that work goes on, or why it does not."""
        return Pending(self.halt_reason) if self.halt_reason else Pending()

    def schedule(self, deferred: Deferred[Any]) -> Pending:
        """Queue a result to be computed, unless work is halted, and return what to show meanwhile."""
        self.requests_made += 1
        if deferred not in self._queue and not self.halt_reason:
            self._queue.append(deferred)
            self._start_timer.start()
        return self.pending

    def clear_queue(self) -> None:
        """Drop every request and end any halt, before an edit is shown.

        Work under way is not cancelled if a view asks for it again before control returns to the event loop.
        """
        was_halted = bool(self.halt_reason)
        self._queue, self.halt_reason = [], ""
        if self._running is not None or was_halted:
            self._start_timer.start()

    def halt(self, reason: str) -> None:
        """Cancel all work until the next edit or `resume`. Views show `reason` in place of the missing results."""
        self._queue, self.halt_reason = [], reason
        self._start_next()
        self.progressed.emit()

    def resume(self) -> None:
        """End a halt, and prompt the waiting views to ask for their results again."""
        self.halt_reason = ""
        self.progressed.emit()

    def _start_next(self, wait_first: bool = True) -> None:
        """Start the first queued result, unless the one that is running is still wanted.

        With `wait_first`, it starts after a short delay, in case another edit follows.
        """
        if self._running not in self._queue:
            self._task.cancel()
            self._running = self._queue[0] if self._queue else None
            if self._running is None or wait_first:
                self._started_at = time.monotonic()
                self.status.emit(None)
            if self._running is not None:
                self._task.start(self._running.compute, self._delay if wait_first else 0.0)

    def _on_failed(self, error: Exception) -> None:
        """Halt with the error's message. Any error but a ScenarioError is a bug, and so is raised too."""
        self.halt(f"It could not be worked out: {error}")
        if not isinstance(error, ScenarioError):
            raise error

    def _on_finished(self) -> None:
        # Ready results leave the queue only here, where the views are told. Cancelled work may finish unreported just
        # after a view asks for it again, and that view must still hear of it.
        self._running = None
        self._queue = [each for each in self._queue if not each.ready]
        self.progressed.emit()
        self._start_next(wait_first=False)

    def _report_progress(self, share: float) -> None:
        if self._started_at is not None and time.monotonic() - self._started_at > _SECONDS_BEFORE_PROGRESS:
            self.status.emit(share)
