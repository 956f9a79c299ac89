"""The Qt item model behind every table."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QPixmap

from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.tables.inks import Ink
from bayesdec_gui.core.tables.sheet import Cell
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.numerals import exact_text
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import tip
from bayesdec_gui.gui.widgets.entry import decimal_comma
from bayesdec_gui.io import cell_input
from bayesdec_gui.text import formats

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_TEXT_ROLES = {int(role) for role in (Role.DisplayRole, Role.EditRole, Role.ToolTipRole, Role.AccessibleTextRole)}
_EDITABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable
_BLANK = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable


class SheetModel(QAbstractTableModel):
    refused = Signal(object, object)
    """The cell and the ScenarioError of an entry that changed nothing."""
    relabelled = Signal()

    def __init__(
        self,
        controller: Controller,
        sheet_of: cell_input.SheetOf,
        colour: Callable[[Ink], QColor],
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self.controller, self._sheet_of, self._colour = controller, sheet_of, colour
        self.sheet = sheet_of(controller.scenario)
        self.has_column_keys = True
        self._size = [len(self.sheet.rows), len(self.sheet.columns)]
        self._typed: dict[Cell, str] = {}  # the latest run of typing, which any other change ends

    def refresh(self) -> None:
        """Tell the views of what differs and no more, which keeps their current cell and saves painting."""
        self._typed = {}
        old, new = self.sheet, self._sheet_of(self.controller.scenario)
        self._resize(min(self._size[0], len(new.rows)), min(self._size[1], len(new.columns)))
        self.sheet = new
        self._resize(len(new.rows), len(new.columns))
        relabelled = (old.rows, old.columns) != (new.rows, new.columns)
        rows = [r for r, contents in enumerate(new.contents) if relabelled or contents != old.contents[r]]
        if rows:
            self.dataChanged.emit(self.index(rows[0], 0), self.index(rows[-1], len(new.columns) - 1))
        if relabelled:
            for orientation, count in zip(
                (Qt.Orientation.Vertical, Qt.Orientation.Horizontal), self._size, strict=True
            ):
                self.headerDataChanged.emit(orientation, 0, count - 1)
            self.relabelled.emit()

    def _resize(self, rows: int, columns: int) -> None:
        by_row = (self.beginInsertRows, self.endInsertRows), (self.beginRemoveRows, self.endRemoveRows)
        by_column = (
            (self.beginInsertColumns, self.endInsertColumns),
            (self.beginRemoveColumns, self.endRemoveColumns),
        )
        for side, (wanted, (grow, shrink)) in enumerate(((rows, by_row), (columns, by_column))):
            if wanted != (size := self._size[side]):
                begin, end = grow if wanted > size else shrink
                begin(_ROOT, min(size, wanted), max(size, wanted) - 1)
                self._size[side] = wanted
                end()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._size[0]

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._size[1]

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid():
            return Qt.ItemFlag.NoItemFlags
        return _BLANK if self.sheet.contents[index.row()][index.column()] is None else _EDITABLE

    def data(self, index: Index, role: int = Role.DisplayRole) -> str | None:
        if role not in _TEXT_ROLES or not index.isValid():
            return None
        row, column = index.row(), index.column()
        content = self.sheet.contents[row][column]
        if content is None:
            return None
        if role == Role.DisplayRole:
            return formats.entered(content)
        if role == Role.EditRole:
            return content if isinstance(content, str) else exact_text(content)
        return tip(self.sheet.meaning(row, column)) if role == Role.ToolTipRole else self.sheet.meaning(row, column)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        headers = self.sheet.rows if orientation == Qt.Orientation.Vertical else self.sheet.columns
        if not 0 <= section < len(headers):
            return None
        header = headers[section]
        if role == Role.DisplayRole:
            return header.text
        if (
            role == Role.DecorationRole
            and header.ink is not None
            and (self.has_column_keys or headers is self.sheet.rows)
        ):
            swatch = QPixmap(9, 9)
            swatch.fill(self._colour(header.ink))
            return swatch
        if role == Role.ToolTipRole and header.item is not None:
            return tip(f"{header.text}: double-click to rename, right-click for more")
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if role != Role.EditRole or not self.flags(index) & Qt.ItemFlag.ItemIsEditable:
            return False
        cell, scenario = (index.row(), index.column()), self.controller.scenario
        name, comma = f"Edit the {self.sheet.name(*cell)}", decimal_comma()
        texts = cell_input.still_typed(self.sheet, self._typed, cell, str(value), comma)
        accepted = self.change(name, cell, lambda: cell_input.entered(self._sheet_of, scenario, texts, comma))
        if accepted:
            self._typed = texts
        return accepted

    def paste(self, text: str, selected: Sequence[Cell], name: str = "Paste") -> bool:
        scenario = self.controller.scenario
        return self.change(
            name,
            min(selected),
            lambda: cell_input.pasted(self._sheet_of, scenario, text, selected, decimal_comma()),
        )

    def change(self, name: str, cell: Cell, make: Callable[[], Scenario]) -> bool:
        try:
            scenario = make()
        except ScenarioError as error:
            self.refused.emit(error.cell if isinstance(error, cell_input.CellError) else cell, error)
            return False
        self.controller.apply(name, scenario)
        return True
