"""Hands freed memory back to the system when the user pauses."""

from PySide6.QtCore import QTimer

from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.util.heap import release_free_memory

_PAUSE_MILLISECONDS = 3000  # so that a run of edits keeps its pages, and need not fetch them anew


def tidy_in_pauses(controller: Controller) -> None:
    """Release free memory a while after the last edit or slow result."""
    timer = QTimer(controller, singleShot=True, interval=_PAUSE_MILLISECONDS, objectName="tidying")
    timer.timeout.connect(release_free_memory)
    for signal in (controller.changed, controller.background.progressed):
        signal.connect(timer.start)
