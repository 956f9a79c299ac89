"""Starts Qt and opens the window. Qt is imported only inside the functions, so a missing library can be explained."""

import ctypes
import functools
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.files.examples import FIRST_EXAMPLE, example_file
from bayesdec_gui.files.pages import Piece
from bayesdec_gui.files.paper import Paper
from bayesdec_gui.files.readers.formats import is_table
from bayesdec_gui.files.scenario_file import load
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.atomic import StrPath
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.effort import USUAL_EFFORT, Effort
from bayesdec_gui.util.heap import set_up_the_heap
from bayesdec_gui.util.loading import collection_paused, drop_import_hook
from bayesdec_gui.util.progress import Progress

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from bayesdec_gui.gui.app.main_window import MainWindow

LINUX_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxcb-xkb1 fonts-dejavu-core"
)
_WITHOUT_DISPLAY = "Start it from a desktop session or with `ssh -X`; `bayesdec evaluate` and `export` need none."


class DesktopError(RuntimeError):
    """Signals that the machine cannot show a window. The message says how to fix that."""


def _missing_library_error(cause: object) -> DesktopError:
    advice = f"On Debian or Ubuntu, run: sudo apt-get install {LINUX_PACKAGES}"
    if sys.platform != "linux":
        advice = "Install PySide6-Essentials again, and check that Qt 6 supports this version of the system."
    return DesktopError(f"Qt lacks a system library ({cause}). {advice}")


def _check_linux_desktop() -> None:
    """Raise DesktopError if X11 is to be used and is unavailable, because Qt would abort the whole process."""
    from PySide6.QtCore import QLibraryInfo

    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    if platform != "xcb":
        return
    if not (display := os.environ.get("DISPLAY")):
        raise DesktopError(f"there is no display to open the window on. {_WITHOUT_DISPLAY}")
    try:
        ctypes.CDLL(str(Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms", "libqxcb.so")))
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError as error:
        raise _missing_library_error(error) from None
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Left open: an X server with no other client resets when its last one leaves, and would turn Qt away.
    if xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None))):
        raise DesktopError(f"the display {display} does not answer. {_WITHOUT_DISPLAY}")


def _check_no_other_qt() -> None:
    """Raise DesktopError if another binding of Qt is loaded, since two in one process crash it."""
    for name in ("PyQt6", "PyQt5", "PySide2"):
        if f"{name}.QtCore" in sys.modules:
            # Setting QT_API is no cure, because a Jupyter kernel clears it at `%gui qt`.
            raise DesktopError(
                f"{name} is already loaded, and BayesDec needs PySide6. Restart Python or the notebook's kernel, and "
                "run `import PySide6.QtCore` before `%gui qt` or anything else that loads Qt."
            )


@functools.cache
def application(windowless: bool = False) -> "QApplication":
    """Return the running QApplication, or create one.

    With `windowless`, a new one on Linux draws off screen and needs no display. Raises DesktopError if Qt cannot start.
    """
    _check_no_other_qt()
    try:
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise _missing_library_error(error) from None
    drop_import_hook()
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    arguments = ["bayesdec"]
    if sys.platform == "linux":
        if windowless:
            arguments += ["-platform", "offscreen"]
        else:
            _check_linux_desktop()
    from bayesdec_gui.gui.app.application import Application
    from bayesdec_gui.gui.app.fonts import find_fonts

    created = Application(arguments)
    find_fonts(created)
    created.setApplicationName("BayesDec")
    created.setDesktopFileName("bayesdec")
    created.setStyle("Fusion")
    return created


def application_for_notebook() -> None:
    """Start Qt for drawing: on the display if there is one, so that a window can follow, and otherwise off screen."""
    _check_no_other_qt()
    try:
        application()
    except DesktopError:
        application(windowless=True)


@collection_paused()
def open_window(source: Scenario | StrPath | None, effort: Effort = USUAL_EFFORT) -> "MainWindow":
    """Show a main window and return it, without starting the event loop.

    `source` is a scenario, a scenario file or a data table. For a data table or None the window opens on the first
    example, and the table's import dialog opens over it.
    """
    path = table = None
    if isinstance(source, Scenario):
        scenario = source
    elif source is None or is_table(source):
        scenario = load(example_file(FIRST_EXAMPLE))
        table = None if source is None else Path(source)
    else:
        scenario, path = load(source), Path(source)
    application()
    from bayesdec_gui.gui.app.main_window import MainWindow

    window = MainWindow(scenario, path, table, effort)
    window.show()
    return window


@collection_paused()
def reopen_window() -> "MainWindow":
    """Show a main window on what the last one showed when it closed, or else on the first example, and return it."""
    application()
    from bayesdec_gui.gui.app.main_window import MainWindow
    from bayesdec_gui.gui.app.reopening import Bookmark, take_bookmark

    first = Bookmark("", FIRST_EXAMPLE, "")
    bookmark, lost = take_bookmark() or first, None
    try:
        scenario = bookmark.scenario()
    except ScenarioError:
        lost, bookmark, scenario = bookmark.path, first, first.scenario()
    window = MainWindow(scenario, bookmark.path)
    window._bookmarker.go_to(bookmark)
    if lost is not None:
        window._remark(f"Could not reopen {lost}")
    window.show()
    return window


def run(file: str | None) -> None:
    """Run the program: open `file` or else the last one, offer any work that a crash left, and run the event loop."""
    set_up_the_heap()
    try:
        window = reopen_window() if file is None else open_window(file)
    except ScenarioError as error:
        _show_if_unseen(error)
        raise
    from pyqtgraph.util.garbage_collector import GarbageCollector

    from bayesdec_gui.gui.app.application import Application
    from bayesdec_gui.gui.app.errors import catch_unexpected_errors
    from bayesdec_gui.gui.app.requested_files import FileOpener

    # Python collects garbage on whichever thread is running, and Qt hangs if a worker thread destroys a widget.
    _collector = GarbageCollector(interval=0.2)
    catch_unexpected_errors()
    type(window)._leaves_bookmarks = True
    window._offer_unsaved_work_soon()
    if isinstance(running := application(), Application):
        FileOpener(running, unasked=window if file is None else None)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would otherwise swallow Ctrl+C
    _event_loop()


def _event_loop() -> None:
    application().exec()


def _show_if_unseen(error: ScenarioError) -> None:
    """Show an error in a window if the program was started from the desktop, where no terminal would show it."""
    if sys.stderr is not None and sys.stderr.isatty():
        return
    with suppress(DesktopError):
        if application().platformName() not in ("offscreen", "minimal"):  # where nobody could close the window
            from bayesdec_gui.gui.panels.dialogs.prompts import show_error

            show_error(None, error)


def picture_without_window(analysis: Analysis, figure: Figure, kind: str, paper: Paper) -> bytes:
    """Render a figure as the bytes of a picture file with the extension `kind`, with no need of a display."""
    application(windowless=True)
    from bayesdec_gui.gui.plotting.printing import render_figure

    return render_figure(analysis, figure, kind, paper)


def report_without_window(analysis: Analysis, kind: str, sections: Sequence[str] | None, with_case: bool) -> bytes:
    """Render the report as the bytes of a file with the extension `kind`, with no need of a display."""
    application(windowless=True)
    from bayesdec_gui.catalogue.report_contents import Contents
    from bayesdec_gui.gui.plotting.report import report

    return report(Contents.of(analysis, sections, with_case), kind)


def pdf_without_window(title: str, pieces: Sequence[Piece]) -> bytes:
    """Set the pieces of a document as a PDF, with no need of a display."""
    application(windowless=True)
    from bayesdec_gui.gui.plotting.report import pdf_document

    return pdf_document(title, pieces)


def handout_without_window(analysis: Analysis, vary: Sequence[str], progress: Progress) -> bytes:
    """Render a handout's page, with no need of a display."""
    application(windowless=True)
    with collection_paused():
        from bayesdec_gui.gui.plotting.printing import handout

    return handout(analysis, vary, None, progress)
