"""Logs and shows any unexpected error, so that the window can carry on."""

import faulthandler
import logging
import os
import sys
import traceback
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from bayesdec_gui.gui.app.error_log import ErrorLog
from bayesdec_gui.gui.app.recovery import Autosaver
from bayesdec_gui.gui.app.version import version
from bayesdec_gui.gui.widgets.preferences import settings_folder

_log = logging.getLogger("bayesdec")


def log_file() -> Path:
    """Return the path of the error log, which is in the same folder as the settings."""
    return settings_folder() / "errors.log"


def catch_unexpected_errors() -> None:
    """Send uncaught exceptions, warnings and crashes to the log, and show the exceptions in a message box.

    This replaces process-wide hooks, so only the program itself calls it. A script that calls `show` keeps its own.
    """
    with suppress(OSError):  # without a log, errors are still shown
        settings_folder().mkdir(parents=True, exist_ok=True)
        handler = ErrorLog(log_file())
        logging.getLogger().addHandler(handler)
        faulthandler.enable(os.dup(handler.stream.fileno()))  # type: ignore[union-attr]
    if sys.stderr is not None:
        logging.getLogger().addHandler(logging.StreamHandler())
    logging.captureWarnings(True)
    sys.excepthook = _report


def _report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    _log.error("Unexpected error in BayesDec %s", version(), exc_info=(kind, error, trace))
    QTimer.singleShot(0, partial(_show, error))  # later, because the error may have come in the middle of a paint


def _show(error: BaseException) -> None:
    """Autosave every window's work, and then show the error unless an earlier one is still on screen."""
    windows = [each for each in QApplication.topLevelWidgets() if each.isVisible()]
    for window in windows:
        for autosaver in window.findChildren(Autosaver):
            autosaver.save_draft()
    if any(each.objectName() == "unexpected error" for each in windows):
        return
    text = (
        f"Something went wrong: {type(error).__name__}: {str(error)[:300]}\n\nYour scenario is kept, but what is shown "
        f"may be out of date. You can undo the last change, or save. The details are in {log_file()}."
    )
    parent = QApplication.activeWindow() or next(iter(windows), None)
    box = QMessageBox(QMessageBox.Icon.Critical, "BayesDec", text, parent=parent)
    box.setObjectName("unexpected error")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDetailedText("".join(traceback.format_exception(error)))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.show()
