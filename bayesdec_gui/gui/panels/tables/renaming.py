"""Holds the editor that renames a class, an action or an outcome in a table's header."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QWidget

from bayesdec_gui.core.edits.shares import with_item
from bayesdec_gui.core.tables.sheet import Axis
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.entry import LineEdit, attempt


class NameEditor(LineEdit):
    """Edits one name in a field that lies over its header section.

    `item` is the name's position on the axis, and `section` its position in the header. Enter or a loss of focus
    applies the name. Escape, or any other change of the scenario, cancels the edit.
    """

    def __init__(
        self, controller: Controller, axis: Axis, item: int, header: QHeaderView, section: int, table: QWidget
    ) -> None:
        super().__init__(axis.names[item], table)
        self._controller, self._axis, self._item, self._table = controller, axis, item, table
        self._is_open = True
        self.setAccessibleName(f"Name of the {axis.noun}")
        start, size = header.sectionViewportPosition(section), header.sectionSize(section)
        if header.orientation() == Qt.Orientation.Vertical:
            place = QRect(0, start, max(header.width(), 140), size)
        else:
            place = QRect(start, 0, size, header.height())
        self.setGeometry(place.translated(header.pos()))
        self.returnPressed.connect(self._finish)
        controller.changed.connect(self._close)
        self.selectAll()
        self.show()
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._close()
        else:
            super().keyPressEvent(event)
        event.accept()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._finish()

    def _finish(self) -> None:
        if self._is_open:
            self._close()
            attempt(self._rename, self._table, self.geometry())

    def _rename(self) -> None:
        names = with_item(self._axis.names, self._item, self.text().strip())
        self._controller.apply(f"Rename {self._axis.noun}", self._axis.with_names(self._controller.scenario, names))

    def _close(self) -> None:
        if self._is_open:
            self._is_open = False
            if self.hasFocus():
                self._table.setFocus()
            self.hide()
            self.deleteLater()
