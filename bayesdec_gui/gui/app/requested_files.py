"""Opens the scenarios that the system asks the running program for."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QDeadlineTimer, QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog

from bayesdec_gui.files.scenario_file import load
from bayesdec_gui.gui.app.application import Application
from bayesdec_gui.gui.app.main_window import MainWindow
from bayesdec_gui.gui.panels.dialogs.prompts import show_error
from bayesdec_gui.util.checks import ScenarioError

_LAUNCH_MILLISECONDS = 2000
_RETRY_MILLISECONDS = 200


class FileOpener(QObject):
    """Gives each requested scenario a window of its own, so that no work or dialog is disturbed.

    A double-click that launches the program is reported only after the first window has opened on the last file. That
    window is `unasked`, and the scenario takes its place.
    """

    def __init__(self, application: Application, unasked: MainWindow | None) -> None:
        super().__init__(application)
        self._requested, self._unasked = application.requested_files, unasked
        self._launch = QDeadlineTimer(_LAUNCH_MILLISECONDS)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._open_all)
        application.file_requested.connect(self._open_soon)
        self._open_soon()

    def _open_soon(self) -> None:
        self._timer.start(0)

    def _open_all(self) -> None:
        while self._requested:
            question = QGuiApplication.modalWindow()
            if question is not None and question.modality() == Qt.WindowModality.ApplicationModal:
                self._timer.start(_RETRY_MILLISECONDS)  # a new window would hide it, and could not be used
                return
            try:
                _bring_forward(self._window_for(self._requested.pop(0)))
            except ScenarioError as error:
                show_error(None, error)

    def _window_for(self, path: Path) -> MainWindow:
        """Return the window that has a file open, after opening it if none has."""
        window = next((each for each in MainWindow._open_windows if _shows(each, path)), None)
        if window is None:
            if self._unasked is not None and not self._launch.hasExpired() and _is_untouched(self._unasked):
                window = self._unasked
                window._documents.open(path)
            else:
                window = MainWindow(load(path), path)
        self._unasked = None
        return window


def _shows(window: MainWindow, path: Path) -> bool:
    with suppress(OSError):
        return window._controller.path is not None and window._controller.path.samefile(path)
    return False


def _is_untouched(window: MainWindow) -> bool:
    return (
        window in MainWindow._open_windows
        and window._documents.finish_typing()
        and window._controller.history.isClean()
        and not any(each.isVisible() for each in window.findChildren(QDialog))
    )


def _bring_forward(window: MainWindow) -> None:
    window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
    window.show()
    window.raise_()
    window.activateWindow()
