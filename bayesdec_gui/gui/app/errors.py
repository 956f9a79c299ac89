"""An error that nobody expected is logged and shown, and the window carries on."""

import faulthandler
import logging
import os
import sys
import traceback
from contextlib import suppress
from functools import partial
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from bayesdec_gui.gui.app.recovery import Autosaver
from bayesdec_gui.gui.app.startup import version
from bayesdec_gui.gui.widgets.preferences import own_folder

_log = logging.getLogger("bayesdec")


def log_file() -> Path:
    return own_folder() / "errors.log"


def catch_unexpected_errors() -> None:
    """Only for the program's own process: a script that calls `show` keeps its own hooks."""
    with suppress(OSError):  # without a log, errors are still shown
        own_folder().mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_file(), maxBytes=1_000_000, backupCount=1, encoding="utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        logging.getLogger().addHandler(handler)
        faulthandler.enable(os.dup(handler.stream.fileno()))  # type: ignore[union-attr]
    if sys.stderr is not None:
        logging.getLogger().addHandler(logging.StreamHandler())
    logging.captureWarnings(True)
    sys.excepthook = _report


def _report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    _log.error("Unexpected error in BayesDec %s", version(), exc_info=(kind, error, trace))
    QTimer.singleShot(0, partial(_show, error))  # not in the middle of a paint


def _show(error: BaseException) -> None:
    windows = [each for each in QApplication.topLevelWidgets() if each.isVisible()]
    for keeper in (each for window in windows for each in window.findChildren(Autosaver)):
        keeper.keep()
    if any(each.objectName() == "unexpected error" for each in windows):
        return
    text = (
        f"Something went wrong: {type(error).__name__}: {str(error)[:300]}\n\nYour scenario is kept, but what is shown "
        f"may be out of date. You can undo the last change, or save. The details are in {log_file()}."
    )
    box = QMessageBox(
        QMessageBox.Icon.Critical, "BayesDec", text, parent=QApplication.activeWindow() or next(iter(windows), None)
    )
    box.setObjectName("unexpected error")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDetailedText("".join(traceback.format_exception(error)))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.show()
