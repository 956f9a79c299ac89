"""Holds the slider under the input tables."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSlider, QWidget

from bayesdec_gui.display.formats import number, percent
from bayesdec_gui.editing.sheets.sheet import Cell, Sheet, Span
from bayesdec_gui.gui.panels.tables.view import SheetView
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import ElidedLabel, column, label, row
from bayesdec_gui.gui.widgets.entry import attempt
from bayesdec_gui.gui.widgets.guard import guarded

_STEPS = 200


class Sweep(QWidget):
    """Varies the selected number of a table with a slider, previewing each step and recording one undoable change."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._table: SheetView | None = None
        # The sheet before the sweep, the cell being swept and its range; None if no number is selected.
        self._start: tuple[Sheet, Cell, Span] | None = None
        self._is_previewing = False
        self._caption, self._low, self._high = ElidedLabel(), label(role="quiet"), label(role="quiet")
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._slider.setMaximum(_STEPS)
        self._slider.setFocusPolicy(Qt.FocusPolicy.WheelFocus)  # so that the wheel, too, commits any typing first
        self._slider.setObjectName("sweep")
        self._slider.setAccessibleName("Sweep the selected number")
        self._slider.valueChanged.connect(self._move)
        self._slider.sliderReleased.connect(self._finish)
        self.setLayout(column(self._caption, row(self._low, self._slider, self._high)))
        self.setFocusProxy(self._slider)
        controller.changed.connect(self._follow_change)
        self._show_selected_number()

    def attach(self, table: SheetView | None) -> None:
        """Make the slider serve the current cell of this table, or of none."""
        self._table = table
        self._show_selected_number()

    @guarded()
    def showEvent(self, event: QShowEvent) -> None:
        self._show_selected_number()  # it serves no table that is hidden, as its own may have been

    def _follow_change(self) -> None:
        if self._table is not None and self._table.cells.sheet.scenario is not self._controller.scenario:
            self._table.cells.refresh()  # a workspace's own table has not heard of the change yet
        self._show_selected_number()

    def _show_selected_number(self) -> None:
        """Set the slider's range and position from the selected number, unless the slider is in use."""
        if self._is_previewing or self._slider.isSliderDown():
            return
        self._start = None
        if self._table is not None and self._table.isVisibleTo(self.window()) and self._table.cells.sheet.rows:
            sheet, cell = self._table.cells.sheet, self._table.current
            if isinstance(sheet.contents[cell[0]][cell[1]], float) and not sheet.is_fixed(*cell):
                self._start = sheet, cell, sheet.span(*cell)
        self._slider.setEnabled(self._start is not None)
        if self._start is None:
            texts = "Select a number to sweep it", "", ""
        else:
            sheet, cell, span = self._start
            end = percent if sheet.is_percentage(*cell) else number
            texts = f"Sweep the {sheet.name(*cell)}", end(span.low), end(span.high)
            with QSignalBlocker(self._slider):
                self._slider.setValue(round(_STEPS * span.share_of(sheet.number(*cell))))
        for text_label, text in zip((self._caption, self._low, self._high), texts, strict=True):
            text_label.setText(text)

    def _move(self, position: int) -> None:
        if self._start is None:
            return
        # Always from the table as the sweep found it, so that passing through 0 or 1 loses no proportions.
        sheet, cell, span = self._start
        self._is_previewing = True
        attempt(lambda: self._controller.preview(sheet.with_entries({cell: span.value_at(position / _STEPS)})), self)
        self._is_previewing = False
        if not self._slider.isSliderDown():
            self._finish()

    def _finish(self) -> None:
        if self._start is not None:
            sheet, cell, _ = self._start
            self._controller.apply(f"Sweep the {sheet.name(*cell)}", self._controller.scenario)
