import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMainWindow, QMessageBox

from bayesdec_gui.core.util.effort import USUAL_EFFORT
from bayesdec_gui.gui.app import startup
from bayesdec_gui.io.examples import examples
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
    """Opens a real window on a scenario, a file or an example's name, and fails if any is left behind."""
    opened = []

    def open_window(source="cancer-screening", effort=USUAL_EFFORT):
        window = startup.open_window(examples()[source] if isinstance(source, str) else source, effort)
        window.resize(1366, 730)
        with qtbot.waitActive(window):
            window.activateWindow()
        QApplication.processEvents()
        opened.append(window)
        return Driver(window)

    yield open_window
    for window in opened:
        window._documents.finish_typing()
        window._controller.history.setClean()
        window.close()
        window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not [widget for widget in QApplication.topLevelWidgets() if isinstance(widget, QMainWindow)]
