import gc

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QWidget

from bayesdec_gui.files.examples import examples
from bayesdec_gui.gui.app import startup
from bayesdec_gui.gui.app.main_window import MainWindow
from bayesdec_gui.util.effort import USUAL_EFFORT
from driver import Driver


@pytest.fixture
def user(monkeypatch):
    """Stands in for the person at the modal dialogs."""

    class User:
        path, answer, read = "", QMessageBox.StandardButton.Cancel, ()

    def respond(box):
        User.read += (box.text(),)
        return User.answer

    monkeypatch.setattr(QMessageBox, "exec", respond)
    for name in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_: (str(User.path), ""))
    return User


@pytest.fixture
def open_app(qtbot):
    """Opens a real window on a scenario, a file or an example's name, and fails if any widget is left behind."""
    before = QApplication.topLevelWidgets()

    def open_window(source="cancer-screening", effort=USUAL_EFFORT):
        window = startup.open_window(examples()[source] if isinstance(source, str) else source, effort)
        window.resize(1366, 730)
        with qtbot.waitActive(window):
            window.activateWindow()
        QApplication.processEvents()
        return Driver(window)

    yield open_window
    windows = list(MainWindow._open_windows)
    for window in windows:
        window._documents.finish_typing()
        window._controller.history.setClean()
        window.close()
    QApplication.processEvents()  # which frees them
    if not windows:  # the test closed them, and may then have still held some of their parts
        gc.collect()
    for _ in range(2):  # one deletion may ask for another
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    left = [each for each in QApplication.topLevelWidgets() if each not in before]
    left = [each for each in left if each.windowType() != Qt.WindowType.ToolTip]  # Qt's own, which it reuses
    # A closed window stays, empty, for as long as the test holds it.
    assert not [each for each in left if not isinstance(each, MainWindow) or each.findChildren(QWidget)]
