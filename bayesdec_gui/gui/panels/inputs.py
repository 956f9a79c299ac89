"""Holds the left side of the window, where the scenario is edited."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QWidget

from bayesdec_gui.gui.panels.data_section import DataCommands, DataSection
from bayesdec_gui.gui.panels.tables.likelihood_section import LikelihoodSection
from bayesdec_gui.gui.panels.tables.optional_sections import LimitSection, NameSection
from bayesdec_gui.gui.panels.tables.sections import LossSection, PriorSection, RejectSection
from bayesdec_gui.gui.panels.tables.sweep import Sweep
from bayesdec_gui.gui.panels.tables.view import SheetView
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import column
from bayesdec_gui.model.scenario import stated_positive

if TYPE_CHECKING:
    from bayesdec_gui.analysis.inputs import Place


class Inputs(QWidget):
    """Shows the data section and the input tables, above a slider that sweeps the selected number."""

    def __init__(self, controller: Controller, data_commands: DataCommands) -> None:
        super().__init__()
        kinds = PriorSection, LikelihoodSection, LossSection, RejectSection, NameSection, LimitSection
        sections = [kind(controller) for kind in kinds]
        self._tables: list[SheetView] = []
        self._sections = {section.table.objectName(): section for section in sections}
        self.active = sections[0].table
        """The table that was last worked in, to which the Edit menu and the slider apply."""
        self._sweep = Sweep(controller)
        self._sweep.setContentsMargins(10, 4, 10, 8)
        page = QWidget()
        page.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        page.setObjectName("panel")
        page.setContentsMargins(10, 8, 10, 4)
        layout = column(DataSection(controller, data_commands), *sections, None, spacing=10)
        page.setLayout(layout)
        for section in sections:
            layout.setStretchFactor(section, 1000)  # so that spare height goes to the tables before the space below
        self._scroller = scroller = QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setWidget(page)
        self.setLayout(column(scroller, self._sweep))
        for section in sections:
            self.watch(section.table)
        self._controller, self._is_new = controller, True
        controller.opened.connect(self._note_opening)
        controller.changed.connect(self._select_first_prior)
        self._select_first_prior()

    def _note_opening(self) -> None:
        self._is_new = True

    def _select_first_prior(self) -> None:
        """Start the slider of a scenario that was just opened on the prior of its positive class, or else the first."""
        if self._is_new:
            self._is_new, table = False, self._sections["priors"].table
            table.cells.refresh()
            table.setCurrentIndex(table.cells.index(stated_positive(self._controller.scenario) or 0, 0))
            table.visited.emit()

    def watch(self, table: SheetView) -> None:
        """Make `table` the active table whenever the user moves into it, so that the slider serves it."""
        self._tables.append(table)
        table.visited.connect(self._activate)

    def go_to(self, place: Place) -> None:
        """Select the cell at `place`, give it the focus, and scroll it into view."""
        section = self._sections[place.table]
        if isinstance(section, LikelihoodSection):
            section.select(place.feature)
        table = section.table
        table.setFocus()
        index = table.cells.index(*place.cell)
        table.setCurrentIndex(index)
        table.scrollTo(index)
        centre = table.viewport().mapTo(self._scroller.widget() or self, table.visualRect(index).center())
        self._scroller.ensureVisible(centre.x(), centre.y())

    def go_to_slider(self) -> None:
        """Give the keyboard focus to the slider, which is the workspace's own while these tables are hidden."""
        shown = (each for each in self.window().findChildren(Sweep) if each.isVisible())
        next(shown, self._sweep).setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _activate(self) -> None:
        """Make the table that sent the `visited` signal the active one."""
        visited = self.sender()
        assert isinstance(visited, SheetView)
        if self.active.hasFocus() and visited is not self.active:
            return  # its current cell moved only because its rows changed
        self.active = visited
        for table in self._tables:
            table.set_active(table is visited)
        self._sweep.attach(visited)
