"""The left side of the window: the tables, and the slider under them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QWidget

from bayesdec_gui.gui.panels.data_section import DataCommands, DataSection
from bayesdec_gui.gui.panels.tables.likelihood_section import LikelihoodSection
from bayesdec_gui.gui.panels.tables.sections import LossSection, PriorSection, RejectSection
from bayesdec_gui.gui.panels.tables.sweep import Sweep
from bayesdec_gui.gui.panels.tables.view import SheetView
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import column

if TYPE_CHECKING:
    from bayesdec_gui.core.what_if.inputs import Place


class Inputs(QWidget):
    def __init__(self, controller: Controller, data_commands: DataCommands) -> None:
        super().__init__()
        sections = [kind(controller) for kind in (PriorSection, LikelihoodSection, LossSection, RejectSection)]
        self._tables: list[SheetView] = []
        self._sections = {section.table.objectName(): section for section in sections}
        self.active = sections[0].table
        self._sweep = Sweep(controller)
        self._sweep.setContentsMargins(10, 4, 10, 8)
        page = QWidget()
        page.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        page.setObjectName("panel")
        page.setContentsMargins(10, 8, 10, 4)
        page.setLayout(layout := column(DataSection(controller, data_commands), *sections, None, spacing=10))
        for section in sections:
            layout.setStretchFactor(section, 1000)
        self._scroller = scroller = QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setWidget(page)
        self.setLayout(column(scroller, self._sweep))
        for section in sections:
            self.watch(section.table)
        self.active.setCurrentIndex(self.active.cells.index(0, 0))

    def watch(self, table: SheetView) -> None:
        """The slider serves whichever table was last worked in."""
        self._tables.append(table)
        table.visited.connect(self._activate)

    def go_to(self, place: Place) -> None:
        if isinstance(section := self._sections[place.table], LikelihoodSection):
            section.select(place.feature)
        table = section.table
        table.setFocus()
        table.setCurrentIndex(index := table.cells.index(*place.cell))
        table.scrollTo(index)
        centre = table.viewport().mapTo(self._scroller.widget() or self, table.visualRect(index).center())
        self._scroller.ensureVisible(centre.x(), centre.y())

    def go_to_slider(self) -> None:
        self._sweep.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _activate(self) -> None:
        visited = self.sender()
        assert isinstance(visited, SheetView)
        if self.active.hasFocus() and visited is not self.active:
            return  # its current cell moved only because its rows changed
        self.active = visited
        for table in self._tables:
            table.set_active(table is visited)
        self._sweep.attach(visited)
