"""Runs slow work that the user must wait for, with a progress bar and a Cancel button."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QProgressDialog, QWidget

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.formats import as_sentence
from bayesdec_gui.gui.panels.dialogs.prompts import show_error
from bayesdec_gui.gui.state.tasks import Task
from bayesdec_gui.gui.widgets.controls import label
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Cancelled, Progress

T = TypeVar("T")
_DIALOG_DELAY_MILLISECONDS = 400
_NEVER_MILLISECONDS = 2**30  # keeps QProgressDialog from showing itself


def wait_for(parent: QWidget, message: str, work: Callable[[Progress], T]) -> T:
    """Run `work` in the background while the window keeps painting, and return its result.

    User input is held back at first. If the work takes longer than a moment, a progress dialog shows `message`. Raises
    whatever `work` raises, or Cancelled if the user cancels.
    """
    dialog = QProgressDialog(parent, minimumDuration=_NEVER_MILLISECONDS, autoReset=False)
    loop = QEventLoop()
    dialog.reset()  # stops its own timer, which would show it four seconds later, when the work is long done
    dialog.setWindowTitle("BayesDec")
    dialog.setLabel(label(message))
    bar = QProgressBar()  # updated directly, since the dialog's own setValue() runs an event loop
    dialog.setBar(bar)
    dialog.setWindowModality(Qt.WindowModality.WindowModal)
    task = Task(dialog)
    results: list[T] = []
    errors: list[Exception] = []
    task.finished.connect(results.append)
    task.failed.connect(errors.append)
    task.progress_changed.connect(lambda share: bar.setValue(round(100 * share)))
    dialog.canceled.connect(lambda: errors.append(Cancelled()))
    for signal in (task.finished, task.failed, dialog.canceled):
        signal.connect(loop.quit)
    task.start(work)
    delay = QTimer(dialog, singleShot=True, interval=_DIALOG_DELAY_MILLISECONDS)
    delay.timeout.connect(loop.quit)
    delay.start()
    loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    if not (results or errors):
        dialog.show()
        loop.exec()
    task.cancel()
    delay.stop()
    dialog.hide()
    dialog.deleteLater()
    if results:
        return results[0]
    raise errors[0] if errors else Cancelled()


@contextmanager
def progress_dialog(parent: QWidget, message: str) -> Iterator[Progress]:
    """Yield a progress callback for work that must run on the window's thread, such as drawing.

    Each call lets the window paint, and raises Cancelled if the user has cancelled.
    """
    dialog = QProgressDialog(message, "Cancel", 0, 100, parent, minimumDuration=0)
    dialog.setWindowTitle("BayesDec")
    dialog.setWindowModality(Qt.WindowModality.WindowModal)

    def report(share: float) -> None:
        dialog.setValue(int(100 * share))
        if dialog.wasCanceled():
            raise Cancelled

    try:
        yield report
    finally:
        dialog.reset()
        dialog.deleteLater()


def wait_for_results(parent: QWidget, analysis: Analysis, reader: Callable[[Analysis], object]) -> Analysis:
    """Compute every slow result that `reader` asks the analysis for, while showing progress.

    Returns the blocking form of the analysis, which never answers that a result is pending. Raises Cancelled if the
    user cancels.
    """
    wait_for(parent, "Working out the figures…", partial(analysis.precompute, reader))
    return analysis.blocking


def wait_for_rule(parent: QWidget, scenario: Scenario) -> Rule | None:
    """Return a scenario's fixed rule, or None if the user cancels or has been told why there is none."""
    from bayesdec_gui.files.rule_store import rule_to_decide_by

    try:
        return wait_for(parent, "Solving the rule…", partial(rule_to_decide_by, scenario))
    except ScenarioError as error:
        show_error(parent, ScenarioError(as_sentence(str(error))))
    except Cancelled:
        pass
    return None
