"""Holds the editor that renames a class, an action or an outcome in a table's header."""

from collections.abc import Callable

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QWidget

from bayesdec_gui.editing.edits.shares import with_item
from bayesdec_gui.editing.sheets.sheet import Axis
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.editing import Edit
from bayesdec_gui.gui.widgets.entry import LineEdit, attempt
from bayesdec_gui.util.checks import ScenarioError


class NameEditor(LineEdit):
    """Edits one name in a field that lies over its header section.

    `present_axis` returns the axis as it is when called. `item` is the name's position on it, and `section` its
    position in the header. Enter or a loss of focus applies the name, and Escape cancels the edit.
    """

    def __init__(
        self,
        controller: Controller,
        present_axis: Callable[[], Axis | None],
        item: int,
        header: QHeaderView,
        section: int,
        table: QWidget,
    ) -> None:
        axis = present_axis()
        assert axis is not None
        super().__init__(axis.names[item], table)
        self._controller, self._present_axis, self._table = controller, present_axis, table
        self._old_name = axis.names[item]
        self._is_open = True
        self.setAccessibleName(f"Name of the {axis.noun}")
        start, size = header.sectionViewportPosition(section), header.sectionSize(section)
        if header.orientation() == Qt.Orientation.Vertical:
            place = QRect(0, start, max(header.width(), 140), size)
        else:
            place = QRect(start, 0, size, header.height())
        self.setGeometry(place.translated(header.pos()))
        self.returnPressed.connect(self._finish)
        self._edit = Edit(self, self._finish)
        self._edit.begin()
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

    def _finish(self) -> bool:
        """Close the editor and apply the name, and return False if it was refused."""
        if not self._is_open:
            return True
        self._close()
        return attempt(self._rename, self._table, self.geometry())

    def _rename(self) -> None:
        """Replace the old name, which may have moved along the axis since the editor opened."""
        axis, name = self._present_axis(), self.text().strip()
        if axis is None or self._old_name not in axis.names:
            raise ScenarioError(f"“{name}” was not entered, because “{self._old_name}” is gone")
        names = with_item(axis.names, axis.names.index(self._old_name), name)
        self._controller.apply(f"Rename {axis.noun}", axis.with_names(self._controller.scenario, names))

    def _close(self) -> None:
        if self._is_open:
            self._is_open = False
            self._edit.end()
            if self.hasFocus():
                self._table.setFocus()
            self.hide()
            self.deleteLater()
