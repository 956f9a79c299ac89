"""Holds the view that shows an input table and edits it like a spreadsheet."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QEvent, QModelIndex, QPoint, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QMenu,
    QSizePolicy,
    QTableView,
    QWidget,
)

from bayesdec_gui.editing import cell_input
from bayesdec_gui.editing.sheets.sheet import Axis, Cell, Command
from bayesdec_gui.gui.panels.tables.delegate import ENTER_KEYS, CellDelegate
from bayesdec_gui.gui.panels.tables.model import Index, SheetModel
from bayesdec_gui.gui.panels.tables.renaming import NameEditor
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import menu_text
from bayesdec_gui.gui.widgets.editing import Edit, finish_typing
from bayesdec_gui.gui.widgets.entry import Callout, decimal_comma
from bayesdec_gui.gui.widgets.guard import guarded
from bayesdec_gui.gui.widgets.theme import theme_of
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.checks import ScenarioError

_Hint = QAbstractItemDelegate.EndEditHint
_MIN_ROWS_SHOWN = 4  # more are shown when the window has room
_MIN_COLUMN_WIDTH = 50
_LONG_WORD_LETTERS = 11  # a word this long in a column's name may be broken


@dataclass
class _OpenCell:
    """Holds the cell that is being edited, and the text to enter in it once that has been committed."""

    cell: Cell
    edit: Edit
    text: str | None = None


class SheetView(QTableView):
    """Shows a `Sheet` of the scenario, with typing, copy and paste, renaming and a context menu.

    If `auto_refresh` is true, the table refreshes on every change of the scenario. Otherwise its owner must call
    `cells.refresh`.
    """

    fewest_rows = _MIN_ROWS_SHOWN
    """How many rows a table that scrolls shows at least."""
    visited = Signal()
    """The user moved to a cell of this table."""

    def __init__(
        self, name: str, controller: Controller, sheet_of: cell_input.SheetOf, auto_refresh: bool = True
    ) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setAccessibleName(f"{name.capitalize()} table")
        self.cells = SheetModel(controller, sheet_of, lambda colour_id: theme_of(self).colour(colour_id), self)
        """The table's item model."""
        self._delegate = CellDelegate(self.cells, self)
        self._delegate.opened.connect(self._begin_edit)
        self._open_cell: _OpenCell | None = None
        self._refused_in: Scenario | None = None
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
            header.customContextMenuRequested.connect(self._show_header_menu)
            header.sectionDoubleClicked.connect(self._header_double_clicked)
        self.cells.refused.connect(self._show_refusal)
        self.cells.held.connect(self._show_wait)
        self.cells.relabelled.connect(self._fit_to_contents)
        self.cells.dataChanged.connect(self._widen_to_fit)
        self.clicked.connect(self._open_chooser)
        if auto_refresh:
            controller.changed.connect(self.cells.refresh)
        controller.changed.connect(self._clear_old_refusal)

    @property
    def current(self) -> Cell:
        """The row and column of the current cell, or (0, 0) if there is none."""
        return max(self.currentIndex().row(), 0), max(self.currentIndex().column(), 0)

    def set_active(self, active: bool) -> None:
        """Say whether this is the table last worked in, which is the only one that shows its selection."""
        if active != self._delegate.active:
            self._delegate.active = active
            self.viewport().update()

    def run(self, command: Command) -> None:
        """Apply a command, and move to any row or column that it added, so that the next edit applies there."""
        before = self.cells.sheet
        row, column = self.current
        self.cells.change(command.name, self.current, command.make)
        after = self.cells.sheet
        has_more_columns = len(after.columns) > len(before.columns)
        if after.column_axis is not None and has_more_columns and after.row_axis == before.row_axis:
            self.setCurrentIndex(self.cells.index(row, len(after.columns) - 1))
        elif len(after.rows) > len(before.rows):
            added = next(i for i, header in enumerate(after.rows) if i == len(before.rows) or header != before.rows[i])
            self.setCurrentIndex(self.cells.index(added, column))

    def copy(self, with_names: bool = False) -> None:
        """Copy the selected cells to the clipboard, optionally with their row and column names."""
        text = cell_input.copy_cells(self.cells.sheet, self._selected_cells(), with_names, decimal_comma())
        QGuiApplication.clipboard().setText(text)

    def paste(self) -> None:
        """Paste the clipboard's text at the selected cells."""
        clipboard = QGuiApplication.clipboard()
        # A table copied from Qt's own rich text, as in the manual, keeps its rows and columns only as Markdown.
        markdown = bytes(clipboard.mimeData().data("text/markdown").data()) if clipboard.mimeData() else b""
        is_table = markdown.lstrip().startswith(b"|")
        self.cells.paste(markdown.decode(errors="replace") if is_table else clipboard.text(), self._selected_cells())

    def rename(self, header: QHeaderView, section: int) -> None:
        """Open an editor over one section of a header, if that row or column has a name that the user can change."""
        is_row = header is self.verticalHeader()

        def present_axis() -> Axis | None:
            self.cells.catch_up()
            return self.cells.sheet.row_axis if is_row else self.cells.sheet.column_axis

        item = self.cells.sheet.rows[section].item if is_row else section
        if item is not None and present_axis() is not None:
            NameEditor(self.cells.controller, present_axis, item, header, section, self)

    def rename_current(self, row: bool) -> None:
        """Start to rename the current cell's row, or its column if `row` is false."""
        if not self.cells.sheet.rows:
            return
        current_row, current_column = self.current
        if row:
            self.rename(self.verticalHeader(), current_row)
        else:
            self.rename(self.horizontalHeader(), current_column)

    def _selected_cells(self) -> list[Cell]:
        return [(index.row(), index.column()) for index in self.selectedIndexes()] or [self.current]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.cells.sheet.rows:
            super().keyPressEvent(event)
        elif event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.matches(QKeySequence.StandardKey.Paste):
            self.paste()
        elif event.key() == Qt.Key.Key_F10:
            self._menu().popup(self.viewport().mapToGlobal(self.visualRect(self.currentIndex()).center()))
        elif event.key() == Qt.Key.Key_F2:  # which Qt ignores on macOS
            self.edit(self.currentIndex(), QTableView.EditTrigger.EditKeyPressed, event)
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):  # a Mac's delete key is Backspace
            self.cells.paste("0", self._selected_cells(), "Clear")
        elif event.key() in ENTER_KEYS:
            self._step_down()
        else:
            super().keyPressEvent(event)

    def _step_down(self) -> None:
        row, column = self.current
        self.setCurrentIndex(self.cells.index(min(row + 1, self.cells.rowCount() - 1), column))

    def focusNextPrevChild(self, next: bool) -> bool:
        """Make Tab go from cell to cell, and out of the table after the last one."""
        last = (self.cells.rowCount() - 1, self.cells.columnCount() - 1)
        self.setTabKeyNavigation(self.current != (last if next else (0, 0)))
        return super().focusNextPrevChild(next)

    def _begin_edit(self, editor: QWidget, cell: Cell) -> None:
        self._open_cell = _OpenCell(cell, Edit(editor, partial(self._finish_edit, editor)))
        self._open_cell.edit.begin()

    def _finish_edit(self, editor: QWidget) -> bool:
        self._delegate.finish(editor)
        return self._delegate.refused_cell is None

    def commitData(self, editor: QWidget) -> None:
        """Note the editor's text. It is entered when the editor has closed, since the rows may move only then."""
        self._clear_refusal()
        if self._open_cell is not None and isinstance(editor, QComboBox | QLineEdit):
            self._open_cell.text = editor.currentText() if isinstance(editor, QComboBox) else editor.text()

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Close the editor, enter any committed text, and move on: down for Enter or across for Tab."""
        if (closing := self._open_cell) is None:
            return
        self._open_cell = None
        super().closeEditor(editor, _Hint.NoHint)
        closing.edit.end()
        if closing.text is None or not self._enter(closing.cell, closing.text):
            return
        if hint == _Hint.SubmitModelCache:
            self._step_down()
        elif hint in (_Hint.EditNextItem, _Hint.EditPreviousItem):
            self.focusNextPrevChild(hint == _Hint.EditNextItem)

    def _enter(self, edited: Cell, text: str) -> bool:
        """Enter a text in the cell that was edited, wherever that now is, and return whether it was accepted."""
        name, was_current = self.cells.sheet.name(*edited), self.current == edited
        if (cell := self.cells.follow(edited)) is None:
            self._show_refusal(edited, ScenarioError(f"“{text}” was not entered, because the {name} is gone"))
            return False
        if was_current and self.current != cell:
            self.setCurrentIndex(self.cells.index(*cell))
        return self.cells.setData(self.cells.index(*cell), text)

    def currentChanged(self, current: Index, previous: Index) -> None:
        if self.state() != QTableView.State.EditingState:
            self._clear_refusal()
        super().currentChanged(current, previous)
        if current.isValid():
            self.visited.emit()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if not self.selectionModel().hasSelection() and self.cells.sheet.rows:
            self.setCurrentIndex(self.cells.index(*self.current))
        self.visited.emit()

    def _open_chooser(self, index: QModelIndex) -> None:
        """Open the drop-down list of a cell that offers choices, so that a single click is enough."""
        if self.cells.sheet.choices(index.row(), index.column()) and len(self.selectedIndexes()) == 1:
            self.edit(index)

    def _show_refusal(self, cell: Cell, error: ScenarioError) -> None:
        """Outline the cell whose entry was refused, and show the reason beside it."""
        index = self.cells.index(min(cell[0], self.cells.rowCount() - 1), min(cell[1], self.cells.columnCount() - 1))
        self._delegate.refused_cell, self._refused_in = (index.row(), index.column()), self.cells.controller.scenario
        self.scrollTo(index)
        self.viewport().update()
        Callout.explain(error, self.viewport(), self.visualRect(index))

    def _show_wait(self, cell: Cell, reason: ScenarioError | None) -> None:
        """Say under the table why some entries wait, or take that away. The cells to come must stay in view."""
        self.viewport().update()
        if reason is None:
            Callout.dismiss(self)
        else:
            Callout.explain(reason, self)

    def _clear_old_refusal(self) -> None:
        """Clear the refusal if the scenario has changed since. The arrival of a result leaves it to be read."""
        if self.cells.controller.scenario is not self._refused_in:
            self._clear_refusal()

    def _clear_refusal(self) -> None:
        if self._delegate.refused_cell is not None:
            self._delegate.refused_cell = None
            self.viewport().update()
            Callout.dismiss(self)

    def _header_double_clicked(self, section: int) -> None:
        header = self.sender()
        assert isinstance(header, QHeaderView)
        self.rename(header, section)

    def _show_header_menu(self, place: QPoint) -> None:
        header = self.sender()
        row, column = self.current
        assert isinstance(header, QHeaderView)
        if (section := header.logicalIndexAt(place)) >= 0:
            vertical = header is self.verticalHeader()
            self.setCurrentIndex(self.cells.index(section, column) if vertical else self.cells.index(row, section))
            self._menu().popup(header.mapToGlobal(place))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.cells.sheet.rows:
            self._menu().popup(event.globalPos())

    def _menu(self) -> QMenu:
        """Build the context menu for the current cell."""
        finish_typing(self)  # the commands are made from the scenario as it is now
        menu, sheet = QMenu(self), self.cells.sheet
        row, column = self.current
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def add_item(text: str, action: Callable[..., object], *arguments: object) -> None:
            menu.addAction(menu_text(text)).triggered.connect(lambda: action(*arguments))

        add_item("Copy", self.copy)
        add_item("Copy with names", self.copy, True)
        add_item("Paste", self.paste)
        commands = {
            each.name: each
            for each in (*sheet.add_and_remove_commands(row, column), *sheet.extra_commands(row))
            if each
        }
        for axis, item, header, section in (
            (sheet.row_axis, sheet.rows[row].item, self.verticalHeader(), row),
            (sheet.column_axis, sheet.columns[column].item, self.horizontalHeader(), column),
        ):
            if axis is not None and item is not None:
                menu.addSeparator()
                add_item(f"Rename {axis.noun} “{axis.names[item]}”", self.rename, header, section)
                for command in filter(
                    None, (axis.add_command(sheet.scenario), axis.remove_command(sheet.scenario, item))
                ):
                    commands.pop(command.name, None)
                    add_item(command.name, self.run, command)
        menu.addSeparator()
        for command in commands.values():
            add_item(command.name, self.run, command)
        return menu

    @guarded()
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit_to_contents()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and self.isVisible():
            QTimer.singleShot(0, self, self._fit_to_contents)  # once the headers have the font too

    def _widen_to_fit(self, first: QModelIndex, last: QModelIndex) -> None:
        """Lay the columns out again if a changed cell no longer fits in its column."""
        rows, columns = range(first.row(), last.row() + 1), range(first.column(), last.column() + 1)
        if any(self._delegate.widest(rows, column) > self.columnWidth(column) for column in columns):
            self._fit_to_contents()

    def _fit_to_contents(self) -> None:
        """Set the column widths, the scroll bars and the limits on the table's height to suit its contents."""
        row_header, row_count = self.verticalHeader(), self.cells.rowCount()
        row_height = self.fontMetrics().height() + 6
        row_header.setMinimumSectionSize(row_height)
        row_header.setDefaultSectionSize(row_height)
        row_header.setMaximumWidth(max(self.width() * 2 // 5, 60))
        available = self.width() - 2 * self.frameWidth()
        if not row_header.isHidden():
            available -= min(row_header.sizeHint().width(), row_header.maximumWidth())
        scrolls_down = row_count > _MIN_ROWS_SHOWN
        if scrolls_down:
            available -= self.verticalScrollBar().sizeHint().width()
        scrolls_across = self._fit_columns(available) > available
        extra_height = 2 * self.frameWidth()
        if not self.horizontalHeader().isHidden():
            extra_height += self._fit_column_names()
        if scrolls_across:
            extra_height += self.horizontalScrollBar().sizeHint().height()
        always, never = Qt.ScrollBarPolicy.ScrollBarAlwaysOn, Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        self.setHorizontalScrollBarPolicy(always if scrolls_across else never)
        self.setVerticalScrollBarPolicy(always if scrolls_down else never)
        self.setMinimumHeight(extra_height + row_height * (self.fewest_rows if scrolls_down else row_count))
        self.setMaximumHeight(extra_height + row_height * row_count)

    def _fit_columns(self, available: int) -> int:
        """Share out the available width among the columns, and return the width that they need, which may be more.

        Each column first gets enough for its cells and its wrapped name. What is left goes towards showing the names
        in full, and anything beyond that is shared equally.
        """
        rows, columns = range(self.cells.rowCount()), range(self.cells.columnCount())
        cell_widths = [max([_MIN_COLUMN_WIDTH, *(self._least_width(row, c) for row in rows)]) for c in columns]
        holds_density = self.cells.sheet.holds_density
        full_widths = [max([0, *(self._delegate.width(r, c) for r in rows if holds_density(r, c))]) for c in columns]
        for with_swatches in (True, False):  # the colour swatches are dropped if the columns do not fit with them
            self.cells.shows_column_swatches = with_swatches
            minimums = [max(cell_widths[column], self._width_for_name(column)) for column in columns]
            if sum(minimums) <= available:
                break
        header = self.horizontalHeader()
        shortfalls = [max(max(header.sectionSizeHint(c), full_widths[c]) - minimums[c], 0) for c in columns]
        share_granted = min(max(available - sum(minimums), 0) / max(sum(shortfalls), 1), 1)
        widths = [minimums[column] + int(share_granted * shortfalls[column]) for column in columns]
        spare = max(available - sum(widths), 0)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width + (spare + column) // len(widths))  # these parts sum to `spare` exactly
        return sum(widths)

    def _least_width(self, row: int, column: int) -> int:
        """Return the width that a cell must have. A long density is cut short, so that its bounds stay in view."""
        return _MIN_COLUMN_WIDTH if self.cells.sheet.holds_density(row, column) else self._delegate.width(row, column)

    def _header_padding(self, column: int) -> int:
        """Return the pixels of a column's header that its name cannot use: the margins, and any colour swatch."""
        return 26 if self.cells.shows_column_swatches and self.cells.sheet.columns[column].colour_id is not None else 10

    def _width_for_name(self, column: int) -> int:
        """Return the width that a column needs to show its name on two lines, with every short word whole."""
        text_width, name = self.fontMetrics().horizontalAdvance, self.cells.sheet.columns[column].text
        words = name.split()
        longest_word = max(map(text_width, words), default=0)
        line_width = min(text_width(name) // 2 + 8, 2 * _MIN_COLUMN_WIDTH)
        if longest_word < text_width("n" * _LONG_WORD_LETTERS):
            breaks = ((" ".join(words[:i]), " ".join(words[i:])) for i in range(len(words)))
            between_words = min((max(map(text_width, lines)) for lines in breaks), default=0)
            line_width = max(longest_word, min(between_words, 2 * _MIN_COLUMN_WIDTH))
        return self._header_padding(column) + 2 + line_width

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def _fit_column_names(self) -> int:
        """Wrap the column names onto two lines if they need it, and return the header's height.

        If two lines are not enough, the names stay on one line and are shortened in the middle.
        """
        header, metrics = self.horizontalHeader(), self.fontMetrics()
        columns = self.cells.sheet.columns
        names = [(each.text, self.columnWidth(i) - self._header_padding(i)) for i, each in enumerate(columns)]

        def fit_on_two_lines(flags: int) -> bool:
            for text, width in names:
                box = metrics.boundingRect(0, 0, width, 0, flags, text)
                if box.width() > width or round(box.height() / metrics.height()) > 2:
                    return False
            return True

        wrap_modes = (0, Qt.TextFlag.TextWordWrap.value, Qt.TextFlag.TextWrapAnywhere.value)  # 0 does not wrap
        wrap = next((mode for mode in wrap_modes if fit_on_two_lines(mode)), 0)
        header.setDefaultAlignment(Qt.AlignmentFlag(Qt.AlignmentFlag.AlignCenter.value | wrap))
        header.setTextElideMode(Qt.TextElideMode.ElideNone if wrap else Qt.TextElideMode.ElideMiddle)
        header.setFixedHeight(metrics.height() * (2 if wrap else 1) + 8)
        return header.height()
