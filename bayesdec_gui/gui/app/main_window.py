"""Assembles the main window from its panels, workspaces and menus."""

import gc
from pathlib import Path
from typing import ClassVar

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt, QTimer, QUrl
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QIcon
from PySide6.QtWidgets import QApplication, QComboBox, QGraphicsView, QMainWindow, QTextBrowser, QWidget
from shiboken6 import delete

from bayesdec_gui.display.document import Grid
from bayesdec_gui.editing.edits.structure import blank
from bayesdec_gui.files.examples import resource
from bayesdec_gui.gui.app.actions import Actions, WindowCommands
from bayesdec_gui.gui.app.data_files import DataFiles
from bayesdec_gui.gui.app.documents import Documents
from bayesdec_gui.gui.app.exporting import Exports
from bayesdec_gui.gui.app.presenting import Presenter
from bayesdec_gui.gui.app.recovery import Autosaver, Draft, offer_drafts
from bayesdec_gui.gui.app.reopening import Bookmarker
from bayesdec_gui.gui.app.tabs import Tabs
from bayesdec_gui.gui.app.tidying import keep_tidy
from bayesdec_gui.gui.app.toolbar import Toolbar
from bayesdec_gui.gui.panels.answer import Answer
from bayesdec_gui.gui.panels.cuts import follow_cut_link
from bayesdec_gui.gui.panels.inputs import Inputs
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.state.tasks import Task
from bayesdec_gui.gui.widgets import theme
from bayesdec_gui.gui.widgets.controls import column, label
from bayesdec_gui.gui.widgets.entry import Callout
from bayesdec_gui.gui.widgets.preferences import Splitter, apply_text_size, axis_scale, is_dark, settings
from bayesdec_gui.gui.widgets.reading_order import FocusRing, in_reading_order
from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.effort import USUAL_EFFORT, Effort

_DEFAULT_SIZE = QSize(1366, 800)
_FRAME = QSize(4, 36)  # room for the title bar, whose size is unknown until the window is shown
_REMARK_MILLISECONDS = 15_000


class MainWindow(QMainWindow):
    """Shows one scenario: its inputs on the left, a workspace in the middle and the answer on the right.

    `path` is the scenario's file, if it has one. `table` is a data file whose import dialog opens with the window.

    A closed window frees all that it holds but its scenario. It is emptied rather than deleted, so that a caller who
    keeps it can still ask whether it is visible, read the scenario, or show it again.
    """

    _open_windows: ClassVar[set["MainWindow"]] = set()  # keeps a window alive when the caller of show() does not
    _closed_windows: ClassVar[set["MainWindow"]] = set()  # those that have yet to be emptied
    _leaves_bookmarks: ClassVar[bool] = False  # only the program's own windows do, and not those of a script

    def __init__(
        self, scenario: Scenario, path: Path | None = None, table: Path | None = None, effort: Effort = USUAL_EFFORT
    ) -> None:
        super().__init__()
        self._effort = effort
        self._fill(scenario, path)
        if table is not None:
            QTimer.singleShot(0, self._controller, lambda: self._import_table(table))

    def _fill(self, scenario: Scenario, path: Path | None) -> None:
        """Create everything in the window, and count it among those that are open."""
        self._empty_closed_windows()  # for a script that runs no event loop
        self._scenario = scenario
        self._controller = controller = Controller(scenario, path, self, self._effort)
        self._documents = Documents(controller, self, self._import_table)
        self._files = DataFiles(controller, self._documents, self)
        self._autosaver = Autosaver(controller, self)
        keep_tidy(controller)
        self._warning = label(role="alarm", wrap=True)
        self._autosaver.failed.connect(self._show_warning)
        self._presenter: Presenter | None = None
        self._apply_preferences()
        inputs = Inputs(controller, self._files.commands)
        self._tabs = tabs = Tabs(controller, inputs, self._files)
        size = _DEFAULT_SIZE.boundedTo(self.screen().availableSize() - _FRAME)
        middle = QWidget()
        middle.setLayout(column(tabs))
        answer = Answer(controller)
        self._side_panels = inputs, answer
        widths = {inputs: 350, middle: 704, answer: 310}
        splitter = Splitter("columns", Qt.Orientation.Horizontal, widths)
        for position, part in enumerate(widths):
            part.setMinimumWidth(270)
            splitter.setStretchFactor(position, 5 if part is middle else 1)
        self.setCentralWidget(splitter)
        self._presenter = presenter = Presenter(self, controller, splitter, tabs, self._apply_preferences)
        self._exports = exports = Exports(controller, self._documents, lambda: presenter.figure, self)
        tabs.export_asked.connect(exports.figure)
        window_commands = WindowCommands(
            self._new_window, self._reset_layout, self._change_preference, presenter.toggle, self._quit
        )
        self._actions = Actions(self, controller, self._documents, self._files, inputs, exports, tabs, window_commands)
        self._actions.toolbar.draw_icons(theme.theme_of(self))
        self._bookmarker = Bookmarker(controller, self._documents, tabs)
        self.setWindowIcon(QIcon(str(resource("icon.svg"))))
        self._focus_ring = FocusRing(self)
        self.setAcceptDrops(True)
        self.resize(size)
        if not self._open_windows and isinstance(geometry := settings().value("layout/window"), QByteArray):
            self.restoreGeometry(geometry)
        inputs.active.setFocus()
        for signal in (controller.changed, controller.saved, controller.history.cleanChanged):
            signal.connect(self._update_title)
        controller.changed.connect(self._follow_scenario)
        for signal in (controller.changed, tabs.view_changed):
            signal.connect(self._show_side_panels_if_they_apply)
        self._show_side_panels_if_they_apply()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_preferences)
        self._update_title()
        self._open_windows.add(self)

    @property
    def scenario(self) -> Scenario:
        """The scenario as edited so far."""
        return self._scenario

    def _follow_scenario(self) -> None:
        """Note a changed scenario, and hide any callout about a refused entry. A result's arrival does neither."""
        if self._controller.scenario is not self._scenario:
            self._scenario = self._controller.scenario
            Callout.dismiss(self)

    def _show_side_panels_if_they_apply(self) -> None:
        """Give a lesson that feeds no decision the whole window. A presentation folds the panels for itself."""
        if self._presenter is None or not self._presenter.is_presenting:
            is_shown = self._tabs.shows_decision
            for panel in self._side_panels:
                panel.setVisible(is_shown)

    def _import_table(self, path: Path) -> None:
        self._files.import_from(TableSpec(path=str(path)))

    def export_table(self, table: Grid) -> None:
        """Ask for a file name, and write there a table that one of the window's parts shows."""
        self._exports.table(table)

    def follow_link(self, link: QUrl) -> None:
        """Try the cut of a row that was clicked in a table of cut-offs."""
        follow_cut_link(self._controller, link)

    def _new_window(self) -> None:
        MainWindow(blank()).show()

    def _quit(self) -> None:
        """Close every window, and this one last, so that the next start comes back to it."""
        if all(each.close() for each in (*(self._open_windows - {self}), self)):
            QApplication.closeAllWindows()

    def _offer_unsaved_work_soon(self) -> None:
        QTimer.singleShot(0, self._controller, lambda: offer_drafts(self, self._restore))

    def _restore(self, scenario: Scenario, draft: Draft) -> None:
        """Open recovered work as unsaved changes.

        It goes in this window if that has no unsaved changes and no other file open, and otherwise in a new window.
        """
        path, time_read = draft.source
        can_reuse = (
            self._documents.finish_typing()
            and self._controller.history.isClean()
            and self._controller.path in (None, path)
        )
        window = self if can_reuse else MainWindow(scenario, path)
        window._documents.example = ""
        window._controller.open(scenario, path)
        window._controller.history.resetClean()
        window._controller.file_time = time_read  # so that Save asks if the file has been written since
        window._autosaver.draft = draft
        window.show()

    def _show_warning(self, text: str) -> None:
        """Show a warning in the status bar, or hide the bar if `text` is empty."""
        if text != self._warning.text():
            self._warning.setText(text)
            self.statusBar().addWidget(self._warning, 1)
            self.statusBar().setVisible(bool(text))

    def _remark(self, text: str) -> None:
        """Show a line in the status bar for a while."""
        bar = self.statusBar()
        bar.showMessage(text, _REMARK_MILLISECONDS)
        bar.messageChanged.connect(lambda: bar.setVisible(bool(self._warning.text())))

    def _reset_layout(self) -> None:
        settings().remove("layout")
        self.showNormal()
        self.resize(_DEFAULT_SIZE.boundedTo(self.screen().availableSize() - _FRAME))
        for splitter in self.findChildren(Splitter):
            splitter.reset()

    def _change_preference(self, key: str, value: object) -> None:
        """Store a preference, and apply it to every open window."""
        settings().setValue(key, value)
        for window in self._open_windows:
            window._apply_preferences()

    def _update_title(self) -> None:
        """Bring the title and its mark for unsaved changes up to date."""
        # Qt replaces [*] by its mark for unsaved changes.
        self.setWindowTitle(f"{self._documents.name.replace('[*]', '')}[*] – BayesDec")
        is_modified = not self._controller.history.isClean()
        if self.isWindowModified() != is_modified:  # only on a change, since each call goes to the window manager
            self.setWindowModified(is_modified)

    def _apply_preferences(self) -> None:
        apply_text_size(is_presenting=self._presenter is not None and self._presenter.is_presenting)
        self._controller.axis_scale = axis_scale()
        theme.apply_theme(self, theme.DARK if is_dark() else theme.LIGHT)
        if (toolbar := self.findChild(Toolbar)) is not None:
            toolbar.draw_icons(theme.theme_of(self))
        self._controller.changed.emit()

    def focusNextPrevChild(self, next: bool) -> bool:
        """Make Tab follow the reading order, rather than the order in which the widgets were created."""
        order, focused = list(in_reading_order(self.centralWidget() or self)), self.focusWidget()
        if not order:
            return False
        positions = [i for i, each in enumerate(order) if focused is not None and each.isAncestorOf(focused)]
        step = 1 if next else -1
        target = order[(positions[-1] + step) % len(order)] if positions else order[0]  # the innermost
        target.setFocus(Qt.FocusReason.TabFocusReason if next else Qt.FocusReason.BacktabFocusReason)
        if isinstance(target, QTextBrowser | QGraphicsView | QComboBox):  # other widgets draw their own focus mark
            self._focus_ring.go_to(target)
        return True

    def closeEvent(self, event: QCloseEvent) -> None:
        if self not in self._open_windows:
            return
        event.setAccepted(self._documents.may_discard())
        if event.isAccepted():
            if self._presenter is not None:
                self._presenter.leave()  # or other windows would keep its large text, and the next start be full screen
            self._open_windows.discard(self)
            self._autosaver.discard_draft()
            settings().setValue("layout/window", self.saveGeometry())
            if self._leaves_bookmarks:
                self._bookmarker.leave()
            for task in self.findChildren(Task):
                task.cancel()
            QGuiApplication.styleHints().colorSchemeChanged.disconnect(self._apply_preferences)
            self._file = self._controller.path, self._controller.file_time
            self._closed_windows.add(self)
            QTimer.singleShot(
                0, MainWindow._empty_closed_windows
            )  # later, since one of its own menus may be closing it

    @staticmethod
    def _empty_closed_windows() -> None:
        if MainWindow._closed_windows:
            while MainWindow._closed_windows:
                MainWindow._closed_windows.pop()._empty()
            # The parts refer to each other, and an idle program would not collect them.
            gc.collect()

    def _empty(self) -> None:
        """Delete the window's contents. Qt's connections hold them where Python's collector cannot see."""
        for task in self.findChildren(Task):
            task.close()
        parts = [each for each in self.children() if isinstance(each, QWidget | QAction | Autosaver | Controller)]
        self._controller.history.blockSignals(True)  # or it would report being cleared to parts that are gone
        for part in reversed(parts):
            delete(part)
        del self._controller, self._documents, self._files, self._autosaver, self._warning, self._exports
        del self._presenter, self._tabs, self._actions, self._focus_ring, self._bookmarker, self._side_panels
        self.destroy()  # the system's window, with its pixels

    def setVisible(self, visible: bool) -> None:
        """Show or hide the window, and fill it again if it was closed."""
        if visible and self not in self._open_windows:
            (path, time_read), is_modified = self._file, self.isWindowModified()
            self._fill(self._scenario, path)
            self._controller.file_time = time_read
            if is_modified:
                self._controller.history.resetClean()
        super().setVisible(visible)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(_dropped_file(event.mimeData()) is not None)

    def dropEvent(self, event: QDropEvent) -> None:
        if (path := _dropped_file(event.mimeData())) is not None:
            event.acceptProposedAction()
            # After the drop has ended, or a question here would freeze the program it came from.
            QTimer.singleShot(0, self._controller, lambda: self._documents.open(path))


def _dropped_file(data: QMimeData) -> Path | None:
    """Return the first local file among the things being dragged, or None."""
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)
