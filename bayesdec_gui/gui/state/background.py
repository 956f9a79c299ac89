"""Works out the slow results that the views have asked for, one after another."""

import time
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.deferred import Deferred, Pending
from bayesdec_gui.core.util.effort import USUAL_EFFORT, Effort
from bayesdec_gui.gui.state.tasks import Task

_NOTICEABLE = 0.7


class Background(QObject):
    progressed = Signal()
    """A result is ready, or will not come."""
    status = Signal(object)
    """The share done of work that has gone on for a while, or None."""

    def __init__(self, parent: QObject, effort: Effort = USUAL_EFFORT) -> None:
        super().__init__(parent)
        self._delay = effort.background_delay
        self.requests_made = 0
        self.halted = ""
        """Why no work is being done, until the next edit or `resume`."""
        self._wanted: list[Deferred[Any]] = []
        self._running: Deferred[Any] | None = None
        self._since: float | None = None
        self._task, self._soon = Task(self, effort), QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._carry_on)
        self._task.finished.connect(self._finished)
        self._task.failed.connect(self._fail)
        self._task.advanced.connect(self._report)

    @property
    def is_idle(self) -> bool:
        return not self._wanted

    @property
    def pending(self) -> Pending:
        """What to show in place of a result that is not ready: that work goes on, or why it does not."""
        return Pending(self.halted) if self.halted else Pending()

    def schedule(self, deferred: Deferred[Any]) -> Pending:
        """Queue a result to be computed, unless work is halted, and return what to show meanwhile."""
        self.requests_made += 1
        if deferred not in self._wanted and not self.halted:
            self._wanted.append(deferred)
            self._soon.start()
        return self.pending

    def forget(self) -> None:
        """Before an edit is shown. Work under way goes on if a view then asks for it again."""
        was_halted, self._wanted, self.halted = self.halted, [], ""
        if self._running is not None or was_halted:
            self._soon.start()

    def halt(self, why: str) -> None:
        self._wanted, self.halted = [], why
        self._carry_on()
        self.progressed.emit()

    def resume(self) -> None:
        self.halted = ""
        self.progressed.emit()

    def _carry_on(self, pause: bool = True) -> None:
        if self._running not in self._wanted:
            self._task.cancel()
            self._running = self._wanted[0] if self._wanted else None
            if self._running is None or pause:
                self._since = time.monotonic()
                self.status.emit(None)
            if self._running is not None:
                self._task.start(self._running.get, self._delay if pause else 0.0)

    def _fail(self, error: Exception) -> None:
        self.halt(f"It could not be worked out: {error}")
        if not isinstance(error, ScenarioError):
            raise error

    def _finished(self) -> None:
        # Only here, where the views are told: cancelled work may end unreported just after a view asks for it again.
        self._running, self._wanted = None, [each for each in self._wanted if not each.ready]
        self.progressed.emit()
        self._carry_on(pause=False)

    def _report(self, share: float) -> None:
        if self._since is not None and time.monotonic() - self._since > _NOTICEABLE:
            self.status.emit(share)
