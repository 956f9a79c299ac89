"""From starting a process to its first painted plot, or to the end of a command."""

import os
import subprocess
import sys
from pathlib import Path

from PySide6.QtCore import QSettings

_STOP_AT_THE_FIRST_FRAME = """
import os
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication, QGraphicsView

class Watch(QObject):
    def eventFilter(self, _, event):
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, lambda: os._exit(0))
        return False

watch = Watch()
(window if isinstance(window, QGraphicsView) else window.findChild(QGraphicsView)).viewport().installEventFilter(watch)
QApplication.exec()
"""

BARE = """
import PySide6.QtWidgets, pyqtgraph as pg
application, window = pg.mkQApp(), pg.PlotWidget()
window.plot([0, 1, 4])
window.resize(1366, 800)
window.show()
"""

# The `bayesdec` command itself, which returns where it would enter the event loop.
OURS = """
import bayesdec_gui.cli
bayesdec_gui.cli.declare_whole_program()
with bayesdec_gui.cli.collection_paused():
    from bayesdec_gui.cli.commands import startup
startup._event_loop = lambda: None
bayesdec_gui.cli.main([])
from bayesdec_gui.gui.app.main_window import MainWindow
(window,) = MainWindow._open_windows
"""


def first_frame(program):
    _run(program + _STOP_AT_THE_FIRST_FRAME)


def command(*words):
    _run("import sys; from bayesdec_gui.cli import main; sys.exit(main())", *map(str, words))


def _run(program, *words):
    """With bytecode, as an installed program has, and without the user's settings."""
    folder = Path(QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "cache").fileName()).parent
    private = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder), "XDG_CONFIG_HOME": str(folder)}
    subprocess.run(
        [sys.executable, "-c", program, *words], check=True, stdout=subprocess.DEVNULL, env=os.environ | private
    )
