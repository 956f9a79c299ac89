import os

os.environ["QT_QPA_PLATFORM"] = os.environ.get("BAYESDEC_TEST_PLATFORM", "offscreen")

import pytest
from hypothesis import settings
from PySide6.QtCore import QCoreApplication, QEvent, QSettings
from PySide6.QtWidgets import QApplication, QMainWindow

import bayesdec_gui as bd
from bayesdec_gui.cli import main
from bayesdec_gui.io.examples import examples
from driver import Driver

pytest.register_assert_rewrite("wandering")
settings.register_profile("seeded", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_settings(tmp_path):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))


@pytest.fixture
def open_app(qtbot):
    """Opens a real window on a scenario, a file or an example's name, and fails if any is left behind."""
    opened = []

    def open_window(source="cancer-screening"):
        window = bd.show(examples()[source] if isinstance(source, str) else source)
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


@pytest.fixture
def command(capsys, qapp):
    """Runs the command line in this process, and gives its exit code, output and error."""

    def run(*words):
        try:
            code = main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code
        return (code, *capsys.readouterr())

    return run
