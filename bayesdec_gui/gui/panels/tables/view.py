"""A table that feels like a spreadsheet."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QModelIndex, QPoint, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractItemDelegate, QHeaderView, QMenu, QSizePolicy, QTableView, QWidget

from bayesdec_gui.core.tables.sheet import Cell, Command
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.gui.panels.tables.delegate import CellDelegate
from bayesdec_gui.gui.panels.tables.model import Index, SheetModel
from bayesdec_gui.gui.panels.tables.renaming import NameEditor
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import menu_text
from bayesdec_gui.gui.widgets.entry import Callout, decimal_comma
from bayesdec_gui.gui.widgets.guard import guarded
from bayesdec_gui.gui.widgets.theme import theme_of
from bayesdec_gui.io import cell_input

_Hint = QAbstractItemDelegate.EndEditHint
_ROWS_SHOWN = 4  # at least; more as the window has room
_NARROWEST = 50


class SheetView(QTableView):
    visited = Signal()
    """The user moved to a cell of this table."""

    def __init__(self, name: str, controller: Controller, sheet_of: cell_input.SheetOf, follows: bool = True) -> None:
        """Unless it `follows` the controller itself, its owner refreshes its cells."""
        super().__init__()
        self.setObjectName(name)
        self.setAccessibleName(f"{name.capitalize()} table")
        self.cells = SheetModel(controller, sheet_of, lambda ink: theme_of(self).colour(ink), self)
        self._delegate = CellDelegate(self.cells, self)
        self.setModel(self.cells)
        self.setItemDelegate(self._delegate)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setHighlightSections(False)
            header.setTextElideMode(Qt.TextElideMode.ElideRight)
            header.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            header.customContextMenuRequested.connect(self._header_menu)
            header.sectionDoubleClicked.connect(self._header_double_clicked)
        self.cells.refused.connect(self._explain)
        self.cells.relabelled.connect(self._fit)
        self.cells.dataChanged.connect(self._widen_to_fit)
        self.clicked.connect(self._open_chooser)
        if follows:
            controller.changed.connect(self.cells.refresh)
        controller.changed.connect(self._forget_refusal)

    @property
    def current(self) -> Cell:
        return max(self.currentIndex().row(), 0), max(self.currentIndex().column(), 0)

    def set_active(self, active: bool) -> None:
        if active != self._delegate.active:
            self._delegate.active = active
            self.viewport().update()

    def run(self, command: Command) -> None:
        rows, columns, (row, column) = self.cells.sheet.rows, self.cells.sheet.columns, self.current
        axis_before = self.cells.sheet.row_axis
        self.cells.change(command.name, self.current, command.make)
        sheet = self.cells.sheet  # move to what was added, so that typing and the remove button apply to it
        if sheet.column_axis is not None and len(sheet.columns) > len(columns) and sheet.row_axis == axis_before:
            self.setCurrentIndex(self.cells.index(row, len(sheet.columns) - 1))
        elif len(sheet.rows) > len(rows):
            added = next(i for i, header in enumerate(sheet.rows) if i == len(rows) or header != rows[i])
            self.setCurrentIndex(self.cells.index(added, column))

    def copy(self, with_names: bool = False) -> None:
        text = cell_input.copied(self.cells.sheet, self._selected(), with_names, decimal_comma())
        QGuiApplication.clipboard().setText(text)

    def paste(self) -> None:
        clipboard = QGuiApplication.clipboard()
        # Qt's own rich text, as in the manual, has a table's shape only in this form.
        markdown = bytes(clipboard.mimeData().data("text/markdown").data()) if clipboard.mimeData() else b""
        is_table = markdown.lstrip().startswith(b"|")
        self.cells.paste(markdown.decode(errors="replace") if is_table else clipboard.text(), self._selected())

    def rename(self, header: QHeaderView, section: int) -> None:
        sheet, vertical = self.cells.sheet, header is self.verticalHeader()
        axis, item = (sheet.row_axis, sheet.rows[section].item) if vertical else (sheet.column_axis, section)
        if axis is not None and item is not None:
            NameEditor(self.cells.controller, axis, item, header, section, self)

    def rename_current(self, row: bool) -> None:
        if self.cells.sheet.rows:
            self.rename(self.verticalHeader() if row else self.horizontalHeader(), self.current[not row])

    def _selected(self) -> list[Cell]:
        return [(index.row(), index.column()) for index in self.selectedIndexes()] or [self.current]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        editing = self.state() == QTableView.State.EditingState
        if not self.cells.sheet.rows:
            super().keyPressEvent(event)
        elif event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.matches(QKeySequence.StandardKey.Paste):
            self.paste()
        elif event.key() == Qt.Key.Key_F10:
            self._menu().popup(self.viewport().mapToGlobal(self.visualRect(self.currentIndex()).center()))
        elif event.key() == Qt.Key.Key_Delete:
            self.cells.paste("0", self._selected(), "Clear")
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if not editing:  # an editor passes Enter on, and moves when it closes
                self._step_down()
        else:
            super().keyPressEvent(event)

    def _step_down(self) -> None:
        row, column = self.current
        self.setCurrentIndex(self.cells.index(min(row + 1, self.cells.rowCount() - 1), column))

    def focusNextPrevChild(self, next: bool) -> bool:
        """Tab goes from cell to cell, and out of the table after the last."""
        last = (self.cells.rowCount() - 1, self.cells.columnCount() - 1)
        self.setTabKeyNavigation(self.current != (last if next else (0, 0)))
        return super().focusNextPrevChild(next)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        refused = self._delegate.refused is not None
        super().closeEditor(editor, _Hint.NoHint)
        if refused:
            return
        if hint == _Hint.SubmitModelCache:
            self._step_down()
        elif hint in (_Hint.EditNextItem, _Hint.EditPreviousItem):
            self.focusNextPrevChild(hint == _Hint.EditNextItem)

    def commitData(self, editor: QWidget) -> None:
        self._forget_refusal()
        super().commitData(editor)

    def currentChanged(self, current: Index, previous: Index) -> None:
        if self.state() != QTableView.State.EditingState:
            self._forget_refusal()
        super().currentChanged(current, previous)
        if current.isValid():
            self.visited.emit()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if not self.selectionModel().hasSelection() and self.cells.sheet.rows:
            self.setCurrentIndex(self.cells.index(*self.current))
        self.visited.emit()

    def _open_chooser(self, index: QModelIndex) -> None:
        if self.cells.sheet.choices(index.row(), index.column()) and len(self.selectedIndexes()) == 1:
            self.edit(index)

    def _explain(self, cell: Cell, error: ScenarioError) -> None:
        index = self.cells.index(min(cell[0], self.cells.rowCount() - 1), min(cell[1], self.cells.columnCount() - 1))
        self._delegate.refused = index.row(), index.column()
        self.scrollTo(index)
        self.viewport().update()
        Callout.explain(error, self.viewport(), self.visualRect(index))

    def _forget_refusal(self) -> None:
        if self._delegate.refused is not None:
            self._delegate.refused = None
            self.viewport().update()
            Callout.dismiss(self)

    def _header_double_clicked(self, section: int) -> None:
        header = self.sender()
        assert isinstance(header, QHeaderView)
        self.rename(header, section)

    def _header_menu(self, place: QPoint) -> None:
        header, (row, column) = self.sender(), self.current
        assert isinstance(header, QHeaderView)
        if (section := header.logicalIndexAt(place)) >= 0:
            vertical = header is self.verticalHeader()
            self.setCurrentIndex(self.cells.index(section, column) if vertical else self.cells.index(row, section))
            self._menu().popup(header.mapToGlobal(place))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.cells.sheet.rows:
            self._menu().popup(event.globalPos())

    def _menu(self) -> QMenu:
        menu, sheet, (row, column) = QMenu(self), self.cells.sheet, self.current
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def offer(text: str, action: Callable[..., object], *arguments: object) -> None:
            menu.addAction(menu_text(text)).triggered.connect(lambda: action(*arguments))

        offer("Copy", self.copy)
        offer("Copy with names", self.copy, True)
        offer("Paste", self.paste)
        commands = {each.name: each for each in (*sheet.resizers(row, column), *sheet.extras(row)) if each}
        for axis, item, header, section in (
            (sheet.row_axis, sheet.rows[row].item, self.verticalHeader(), row),
            (sheet.column_axis, sheet.columns[column].item, self.horizontalHeader(), column),
        ):
            if axis is not None and item is not None:
                menu.addSeparator()
                offer(f"Rename {axis.noun} “{axis.names[item]}”", self.rename, header, section)
                for command in (axis.adding(sheet.scenario), axis.removing(sheet.scenario, item)):
                    commands.pop(command.name, None)
                    offer(command.name, self.run, command)
        menu.addSeparator()
        for command in commands.values():
            offer(command.name, self.run, command)
        return menu

    @guarded()
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and self.isVisible():
            QTimer.singleShot(0, self, self._fit)  # once the headers have the font too

    def _widen_to_fit(self, first: QModelIndex, last: QModelIndex) -> None:
        rows, columns = range(first.row(), last.row() + 1), range(first.column(), last.column() + 1)
        if any(self._delegate.width(row, column) > self.columnWidth(column) for row in rows for column in columns):
            self._fit()

    def _fit(self) -> None:
        """Share out the width, scrolling if there is too little, and be as tall as the rows."""
        across, down = self.horizontalHeader(), self.verticalHeader()
        rows, line = range(self.cells.rowCount()), self.fontMetrics().height() + 6
        down.setMinimumSectionSize(line)
        down.setDefaultSectionSize(line)
        down.setMaximumWidth(max(self.width() * 2 // 5, 60))
        room = self.width() - 2 * self.frameWidth() - min(down.sizeHint().width(), down.maximumWidth())
        room -= self.verticalScrollBar().sizeHint().width() if len(rows) > _ROWS_SHOWN else 0
        columns = range(self.cells.columnCount())
        numbers = [max(_NARROWEST, *(self._delegate.width(row, c) for row in rows), 0) for c in columns]
        for keyed in (True, False):  # the colour keys go before a word is broken
            self.cells.has_column_keys = keyed
            least = list(map(max, numbers, map(self._width_for_name, columns)))
            if sum(least) <= room:
                break
        wishes = [max(across.sectionSizeHint(column) - least[column], 0) for column in columns]
        granted = min(max(room - sum(least), 0) / max(sum(wishes), 1), 1)  # names are shortened before numbers
        needs = [need + int(granted * schedule) for need, schedule in zip(least, wishes, strict=True)]
        spare = max(room - sum(needs), 0)
        for column, need in enumerate(needs):
            self.setColumnWidth(column, need + (spare + column) // len(needs))
        rim = 2 * self.frameWidth() + (0 if across.isHidden() else self._fit_names())
        rim += self.horizontalScrollBar().sizeHint().height() * (sum(needs) > room)
        always, never = Qt.ScrollBarPolicy.ScrollBarAlwaysOn, Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        self.setHorizontalScrollBarPolicy(always if sum(needs) > room else never)
        self.setVerticalScrollBarPolicy(always if len(rows) > _ROWS_SHOWN else never)
        self.setMinimumHeight(rim + line * min(len(rows), _ROWS_SHOWN))
        self.setMaximumHeight(rim + line * len(rows))

    def _padding(self, column: int) -> int:
        return 26 if self.cells.has_column_keys and self.cells.sheet.columns[column].ink is not None else 10

    def _width_for_name(self, column: int) -> int:
        """Enough for it on two lines, with every short word whole."""
        width, name = self.fontMetrics().horizontalAdvance, self.cells.sheet.columns[column].text
        word = max(map(width, name.split()), default=0)
        half = min(width(name) // 2 + 8, 2 * _NARROWEST)
        return self._padding(column) + 2 + (max(word, min(half, width(name))) if word < width("n" * 11) else half)

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def _fit_names(self) -> int:
        """Column names that lack room take two lines, or else lose their middle. Gives their height."""
        across, metrics = self.horizontalHeader(), self.fontMetrics()
        names = [(each.text, self.columnWidth(i) - self._padding(i)) for i, each in enumerate(self.cells.sheet.columns)]

        def lines(flags: int) -> int:
            boxes = [(metrics.boundingRect(0, 0, room, 0, flags, text), room) for text, room in names]
            return max(
                (3 if box.width() > room else round(box.height() / metrics.height()) for box, room in boxes), default=1
            )

        ways = (0, Qt.TextFlag.TextWordWrap.value, Qt.TextFlag.TextWrapAnywhere.value)
        wrap = next((way for way in ways if lines(way) <= 2), 0)
        across.setDefaultAlignment(Qt.AlignmentFlag(Qt.AlignmentFlag.AlignCenter.value | wrap))
        across.setTextElideMode(Qt.TextElideMode.ElideNone if wrap else Qt.TextElideMode.ElideMiddle)
        across.setFixedHeight(metrics.height() * (2 if wrap else 1) + 8)
        return across.height()
