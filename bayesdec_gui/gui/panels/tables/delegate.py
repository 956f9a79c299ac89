"""Draws and edits the cells of the input tables."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QComboBox,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from bayesdec_gui.display.formats import cell_text
from bayesdec_gui.editing.sheets.sheet import Cell
from bayesdec_gui.gui.panels.tables.model import Index, SheetModel
from bayesdec_gui.gui.widgets.controls import Chooser
from bayesdec_gui.gui.widgets.entry import LineEdit
from bayesdec_gui.gui.widgets.theme import theme_of

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_PADDING = 5
_Hint = QAbstractItemDelegate.EndEditHint
ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class CellDelegate(QStyledItemDelegate):
    """Paints each cell, and edits it in a text field, or in a drop-down list if the cell offers choices."""

    opened = Signal(QWidget, object)
    """An editor was opened. Carries the editor and its cell."""

    def __init__(self, model: SheetModel, view: QWidget) -> None:
        super().__init__(view)
        self._model, self._view = model, view
        self.refused_cell: Cell | None = None
        """The cell whose last entry was refused, which is outlined in the alarm colour."""
        self.active = False
        """Whether this is the table last worked in; only that one shows its selection."""

    def _texts(self, row: int, column: int) -> tuple[str, str, bool]:
        """Return a cell's grey hint (a prefix or a drop-down arrow), its main text, and whether it is a choice."""
        sheet = self._model.sheet
        is_choice = sheet.holds_choice(row, column)
        text = self._model.waiting.get((row, column)) or cell_text(sheet, row, column)
        return "▾" if is_choice else sheet.prefix(row, column), text, is_choice

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, rect, state = theme_of(self._view), option.rect, option.state
        hint, text, is_choice = self._texts(index.row(), index.column())
        if self.active and state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, QColor(theme.selection))
        else:
            painter.fillRect(rect, QColor(theme.paper if text else theme.panel))
        inner, metrics = rect.adjusted(_PADDING, 0, -_PADDING, 0), option.fontMetrics
        room, grid_pen = inner.width(), painter.pen()
        if hint:
            room -= metrics.horizontalAdvance(hint)
            painter.setPen(QColor(theme.quiet))
            painter.drawText(inner, _RIGHT if is_choice else _LEFT, hint)
        painter.setPen(QColor(theme.text))
        painter.drawText(
            inner, _LEFT if is_choice else _RIGHT, metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
        )
        is_refused = (index.row(), index.column()) in (self.refused_cell, *self._model.waiting)
        if is_refused or state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QPen(QColor(theme.alarm if is_refused else theme.accent), 2))
            painter.drawRect(rect.adjusted(1, 1, -1, -1))
        painter.setPen(grid_pen)

    def width(self, row: int, column: int) -> int:
        """Return the width in pixels that a cell needs to show its text in full."""
        hint, text, _ = self._texts(row, column)
        return self._view.fontMetrics().horizontalAdvance(f"{hint} {text}") + 2 * _PADDING + 2

    def widest(self, rows: Iterable[int], column: int) -> int:
        """Return the greatest `width` of some cells of a column. Equal entries are measured once."""
        sheet = self._model.sheet
        unlike = {
            (sheet.contents[row][column], sheet.prefix(row, column), sheet.is_percentage(row, column)): row
            for row in rows
        }
        return max(self.width(row, column) for row in unlike.values())

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        """Give a density the whole width of the table to be typed in."""
        super().updateEditorGeometry(editor, option, index)
        sheet, (row, column) = self._model.sheet, (index.row(), index.column())
        if index.isValid() and sheet.holds_density(row, column) and (parent := editor.parentWidget()):
            editor.setGeometry(0, editor.y(), parent.width(), editor.height())

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = self._editor_for(parent, index)
        self.opened.emit(editor, (index.row(), index.column()))
        return editor

    def _editor_for(self, parent: QWidget, index: Index) -> QWidget:
        choices = self._model.sheet.choices(index.row(), index.column())
        if not choices:
            line = LineEdit(parent)
            line.setAlignment(_RIGHT)
            return line
        chooser = Chooser(self._model.sheet.name(index.row(), index.column()), choices)
        chooser.setParent(parent)
        chooser.activated.connect(self._choose)
        QTimer.singleShot(0, chooser, chooser.showPopup)
        return chooser

    def _choose(self) -> None:
        """Commit a choice and close its drop-down list as soon as the choice is made."""
        self.finish(self.sender())

    def finish(self, editor: QObject, hint: _Hint = _Hint.NoHint) -> None:
        """Commit an editor's text and close it."""
        self.commitData.emit(editor)
        self.closeEditor.emit(editor, hint)

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        """Act on Enter at once. Qt would queue it, and a busy window would then add the next keys to this cell."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in ENTER_KEYS:
            self.finish(editor, _Hint.SubmitModelCache)
            return True
        return super().eventFilter(editor, event)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        text = index.data(Qt.ItemDataRole.EditRole) or ""
        if isinstance(editor, QComboBox):
            editor.setCurrentText(text)
        elif isinstance(editor, QLineEdit):
            editor.setText(text)
