"""Holds the tabs in the middle of the window."""

from collections.abc import Iterator
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from bayesdec_gui.analysis.lesson import is_only_a_lesson
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.gui.app.data_files import DataFiles
from bayesdec_gui.gui.panels.inputs import Inputs
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import column
from bayesdec_gui.gui.widgets.editing import finish_typing
from bayesdec_gui.gui.workspaces.decide import Decide

PAGES = {
    "Decide": "window.md",
    "Evaluate": "evaluation.md",
    "What if": "what-if.md",
    "Learn": "learning.md",
    "Worked steps": "mathematics.md",
}
"""The title of each workspace, in the order of the tabs, with its page of the manual."""
_OF_A_LESSON = ("Learn", "Worked steps")


class Tabs(QTabWidget):
    """Shows one tab for each workspace. A workspace is created when first shown, so the window opens quickly."""

    export_asked = Signal()
    """Emitted when a workspace's own button asks to export the `figure`."""
    view_changed = Signal()
    """Emitted when another tab or another of Learn's questions is chosen, which may change `shows_decision`."""

    def __init__(self, controller: Controller, inputs: Inputs, files: DataFiles) -> None:
        super().__init__()
        self._controller, self._inputs, self._files = controller, inputs, files
        self._workspaces: dict[str, QWidget] = {}
        self.tabBar().setAccessibleName("Workspaces")
        self.currentChanged.connect(self._fill_current_tab)
        self.tabBarClicked.connect(lambda: finish_typing(self))  # a click on a tab does not move the focus
        for title in PAGES:
            holder = QWidget()
            holder.setLayout(column())
            self.addTab(holder, title)
        controller.opened.connect(self._choose_opening_tab)
        self._choose_opening_tab()
        for signal in (controller.changed, self.currentChanged):
            signal.connect(self._show_tabs_that_apply)
        self.currentChanged.connect(self.view_changed)
        self._show_tabs_that_apply()

    @property
    def title(self) -> str:
        """The title of the current tab."""
        return self.tabText(self.currentIndex())

    @property
    def figure(self) -> Figure:
        """The current workspace's figure, or that of Decide if the current one has no plots."""
        candidates = (self._workspaces[title] for title in (self.title, "Decide"))
        figures: Iterator[Figure] = (getattr(each, "figure", Figure(())) for each in candidates)
        figure = next(each for each in figures if each.plots)
        return replace(figure, scale=self._controller.axis_scale)

    @property
    def shows_decision(self) -> bool:
        """Whether the current workspace is about the scenario's decision, so that its tables and answer belong."""
        if self.title == "Worked steps":
            return not is_only_a_lesson(self._controller.scenario)
        return getattr(self._workspaces.get(self.title), "feeds_decision", True)

    def _show_tabs_that_apply(self) -> None:
        """Hide the tabs about a decision if there is nothing to observe or decide. The View menu still opens them."""
        scenario = self._controller.scenario
        has_decision = bool(scenario.features) or not is_only_a_lesson(scenario)
        for i, title in enumerate(PAGES):
            if (applies := has_decision or title in (self.title, *_OF_A_LESSON)) != self.isTabVisible(i):
                self.setTabVisible(i, applies)

    def _fill_current_tab(self) -> None:
        """Create the current tab's workspace, unless it exists already."""
        if self.title not in self._workspaces:
            self._workspaces[self.title] = self._create_workspace(self.title)
            self.currentWidget().layout().addWidget(self._workspaces[self.title])  # type: ignore[union-attr]
            self._workspaces[self.title].show()

    def _create_workspace(self, title: str) -> QWidget:
        if title == "What if":
            from bayesdec_gui.gui.workspaces.what_if.workspace import WhatIf

            what_if = WhatIf(self._controller)
            what_if.visit.connect(self._inputs.go_to)
            self._inputs.watch(what_if.prices)
            return what_if
        if title == "Learn":
            from bayesdec_gui.gui.workspaces.learn.workspace import Learn

            learn = Learn(self._controller, self._files.choose)
            self._inputs.watch(learn.prior.table)
            learn.asked.connect(self.view_changed)
            return learn
        if title == "Evaluate":
            from bayesdec_gui.gui.workspaces.evaluate.workspace import Evaluate

            evaluate = Evaluate(self._controller, self._files.choose)
            evaluate.export_asked.connect(self.export_asked)
            return evaluate
        if title == "Worked steps":
            from bayesdec_gui.gui.workspaces.steps import Steps

            return Steps(self._controller)
        return Decide(self._controller)

    def _choose_opening_tab(self) -> None:
        """Go to Learn if the scenario has a learning set-up, and leave Learn if it has none."""
        if self._controller.scenario.learning is not None:
            self.setCurrentIndex(list(PAGES).index("Learn"))
        elif self.title == "Learn":
            self.setCurrentIndex(0)
