"""Keeps the program's memory level, however long it runs."""

from PySide6.QtCore import QTimer

from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.util.heap import release_free_memory
from bayesdec_gui.util.remembering import forget_results

_PAUSE_MILLISECONDS = 3000  # so that a run of edits keeps its pages, and need not fetch them anew


def keep_tidy(controller: Controller) -> None:
    """Forget a scenario's results when another is opened, and release free memory when the user pauses."""
    controller.opened.connect(forget_results)
    timer = QTimer(controller, singleShot=True, interval=_PAUSE_MILLISECONDS)
    timer.setObjectName("tidying")
    timer.timeout.connect(release_free_memory)
    for signal in (controller.changed, controller.background.progressed):
        signal.connect(timer.start)
