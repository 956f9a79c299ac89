"""The window: inputs on the left, a workspace in the middle, the answer on the right."""

from pathlib import Path
from typing import ClassVar

from PySide6.QtCore import QMimeData, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QIcon
from PySide6.QtWidgets import QMainWindow, QSplitter, QTabWidget

from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.core.data.source import Origin
from bayesdec_gui.core.scenario import Scenario
from bayesdec_gui.files.examples import resource
from bayesdec_gui.gui import theme
from bayesdec_gui.gui.actions import Actions
from bayesdec_gui.gui.answer import Answer
from bayesdec_gui.gui.controller import Controller
from bayesdec_gui.gui.data_files import DataFiles
from bayesdec_gui.gui.decide import Decide
from bayesdec_gui.gui.documents import Documents
from bayesdec_gui.gui.evaluate import Evaluate
from bayesdec_gui.gui.exporting import Exports
from bayesdec_gui.gui.inputs import Inputs
from bayesdec_gui.gui.learn.workspace import Learn
from bayesdec_gui.gui.steps import Steps
from bayesdec_gui.gui.tasks import Task
from bayesdec_gui.gui.what_if.workspace import WhatIf
from bayesdec_gui.gui.widgets import Callout
from bayesdec_gui.gui.workspace import Workspace

_FRAME = QSize(4, 36)  # room for the title bar, whose size is unknown until the window is shown


class MainWindow(QMainWindow):
    _open: ClassVar[set["MainWindow"]] = set()  # keeps a window alive when the caller of show() does not

    def __init__(self, scenario: Scenario, path: Path | None = None, table: Path | None = None) -> None:
        super().__init__()
        self._controller = controller = Controller(scenario, path, self)
        self._documents = Documents(controller, self, self._import_table)
        self._files = DataFiles(controller, self._documents, self)
        self._follow_system_theme()
        inputs, plots, workspaces = Inputs(controller, self._files), Decide(controller), QTabWidget()
        self._plots, self._workspaces = plots, workspaces
        workspaces.addTab(plots, "Decide")
        workspaces.addTab(Evaluate(controller), "Evaluate")
        workspaces.addTab(what_if := WhatIf(controller), "What if")
        what_if.visit.connect(inputs.go_to)
        inputs.watch(what_if.prices)
        self._learn = Learn(controller, self._files.choose)
        inputs.watch(self._learn.prior.table)
        workspaces.addTab(self._learn, "Learn")
        workspaces.addTab(Steps(controller), "Worked steps")
        splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        for position, part in enumerate((inputs, workspaces, Answer(controller))):
            part.setMinimumWidth(270)
            splitter.addWidget(part)
            splitter.setStretchFactor(position, 5 if part is workspaces else 1)
        self.setCentralWidget(splitter)
        exports = Exports(controller, self._documents, self._figure, self)
        self._actions = Actions(self, controller, self._documents, self._files, inputs, exports)
        self.setWindowIcon(QIcon(str(resource("icon.svg"))))
        self.setAcceptDrops(True)
        self.resize(QSize(1366, 800).boundedTo(self.screen().availableSize() - _FRAME))
        splitter.setSizes([350, self.width() - 662, 310])
        inputs.active.setFocus()
        for signal in (controller.changed, controller.saved, controller.history.cleanChanged):
            signal.connect(self._follow_document)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)
        controller.opened.connect(self._choose_workspace)
        self._choose_workspace()
        self._follow_document()
        self._open.add(self)
        if table is not None:
            QTimer.singleShot(0, self, lambda: self._import_table(table))

    @property
    def scenario(self) -> Scenario:
        """The scenario as edited so far."""
        return self._controller.scenario

    def _import_table(self, path: Path) -> None:
        self._files.import_from(Origin(path=str(path)))

    def _figure(self) -> Figure:
        """The one on show, or else that of Decide."""
        shown = self._workspaces.currentWidget()
        return shown.figure if isinstance(shown, Workspace) and shown.figure.plots else self._plots.figure

    def _choose_workspace(self) -> None:
        """A scenario with cases to learn from opens on them, and one without does not."""
        if self.scenario.learning is not None:
            self._workspaces.setCurrentWidget(self._learn)
        elif self._workspaces.currentWidget() is self._learn:
            self._workspaces.setCurrentWidget(self._plots)

    def _follow_document(self) -> None:
        Callout.dismiss(self)
        self.setWindowTitle(f"{self._documents.name.replace('[*]', '')}[*] – BayesDec")
        self.setWindowModified(not self._controller.history.isClean())

    def _follow_system_theme(self) -> None:
        dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        theme.dress(self, theme.DARK if dark else theme.LIGHT)
        self._controller.changed.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self._documents.may_discard())
        if event.isAccepted():
            self._open.discard(self)
            for task in self.findChildren(Task):
                task.cancel()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(_dropped_file(event.mimeData()) is not None)

    def dropEvent(self, event: QDropEvent) -> None:
        if (path := _dropped_file(event.mimeData())) is not None:
            event.acceptProposedAction()
            # After the drop has ended, or a question here would freeze the program it came from.
            QTimer.singleShot(0, self, lambda: self._documents.open(path))


def _dropped_file(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)
