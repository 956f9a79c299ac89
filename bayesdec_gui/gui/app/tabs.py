"""The workspaces. Each is made when it is first shown, so that the window opens quickly."""

from PySide6.QtWidgets import QTabWidget, QWidget

from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.gui.app.data_files import DataFiles
from bayesdec_gui.gui.panels.inputs import Inputs
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import column
from bayesdec_gui.gui.workspaces.base import Workspace
from bayesdec_gui.gui.workspaces.decide import Decide

PAGES = {
    "Decide": "window.md",
    "Evaluate": "evaluation.md",
    "What if": "what-if.md",
    "Learn": "learning.md",
    "Worked steps": "mathematics.md",
}
"""Each one's page of the manual."""


class Tabs(QTabWidget):
    def __init__(self, controller: Controller, inputs: Inputs, files: DataFiles) -> None:
        super().__init__()
        self._controller, self._inputs, self._files = controller, inputs, files
        self._made: dict[str, QWidget] = {}
        self.tabBar().setAccessibleName("Workspaces")
        self.currentChanged.connect(self._fill)
        for title in PAGES:
            (holder := QWidget()).setLayout(column())
            self.addTab(holder, title)
        controller.opened.connect(self._suit_the_scenario)
        self._suit_the_scenario()

    @property
    def title(self) -> str:
        return self.tabText(self.currentIndex())

    @property
    def figure(self) -> Figure:
        """The one on show, or else that of Decide."""
        shown = (self._made[title] for title in (self.title, "Decide"))
        return next(each.figure for each in shown if isinstance(each, Workspace) and each.figure.plots)

    def _fill(self) -> None:
        if self.title not in self._made:
            self._made[self.title] = self._make(self.title)
            self.currentWidget().layout().addWidget(self._made[self.title])  # type: ignore[union-attr]
            self._made[self.title].show()

    def _make(self, title: str) -> QWidget:
        if title == "What if":
            from bayesdec_gui.gui.workspaces.what_if.workspace import WhatIf

            (what_if := WhatIf(self._controller)).visit.connect(self._inputs.go_to)
            self._inputs.watch(what_if.prices)
            return what_if
        if title == "Learn":
            from bayesdec_gui.gui.workspaces.learn.workspace import Learn

            self._inputs.watch((learn := Learn(self._controller, self._files.choose)).prior.table)
            return learn
        if title == "Evaluate":
            from bayesdec_gui.gui.workspaces.evaluate import Evaluate

            return Evaluate(self._controller)
        if title == "Worked steps":
            from bayesdec_gui.gui.workspaces.steps import Steps

            return Steps(self._controller)
        return Decide(self._controller)

    def _suit_the_scenario(self) -> None:
        """One with cases to learn from opens on them, and one without does not."""
        if self._controller.scenario.learning is not None:
            self.setCurrentIndex(list(PAGES).index("Learn"))
        elif self.title == "Learn":
            self.setCurrentIndex(0)
