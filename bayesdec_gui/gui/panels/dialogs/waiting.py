"""Slow work that the user is waiting for, with its progress and Cancel."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QProgressDialog, QWidget

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.util.progress import Cancelled, Progress
from bayesdec_gui.gui.state.tasks import Task
from bayesdec_gui.gui.widgets.controls import label

T = TypeVar("T")
_UNNOTICED_MILLISECONDS = 400


def wait_for(parent: QWidget, doing: str, work: Callable[[Progress], T]) -> T:
    """The work's result, or its error; or Cancelled. The window keeps painting meanwhile."""
    dialog, loop = QProgressDialog(parent, minimumDuration=2**30, autoReset=False), QEventLoop()
    dialog.reset()  # stops its own timer, which would show it four seconds later, when the work is long done
    dialog.setWindowTitle("BayesDec")
    dialog.setLabel(label(doing))
    dialog.setBar(bar := QProgressBar())  # set directly, since the dialog's own setValue() runs an event loop
    dialog.setWindowModality(Qt.WindowModality.WindowModal)
    task, results, errors = Task(dialog), list[T](), list[Exception]()
    task.finished.connect(results.append)
    task.failed.connect(errors.append)
    task.advanced.connect(lambda share: bar.setValue(round(100 * share)))
    dialog.canceled.connect(lambda: errors.append(Cancelled()))
    for ending in (task.finished, task.failed, dialog.canceled):
        ending.connect(loop.quit)
    task.start(work)
    pause = QTimer(dialog, singleShot=True, interval=_UNNOTICED_MILLISECONDS)
    pause.timeout.connect(loop.quit)
    pause.start()
    loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    if not (results or errors):
        dialog.show()
        loop.exec()
    task.cancel()
    pause.stop()
    dialog.hide()
    dialog.deleteLater()
    if results:
        return results[0]
    raise errors[0] if errors else Cancelled()


def worked_out(parent: QWidget, analysis: Analysis, ask: Callable[[Analysis], object]) -> Analysis:
    """An analysis that has ready whatever `ask` wants; or Cancelled."""
    wait_for(parent, "Working out the figures…", partial(analysis.precompute, ask))
    return analysis.blocking
