"""Holds a compact list of names with a check box each."""

from collections.abc import Container, Sequence

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from bayesdec_gui.gui.widgets.controls import tip
from bayesdec_gui.gui.widgets.guard import guarded

_WIDEST_NAME, _BOX_WIDTH = 110, 34  # in pixels


class TickList(QListWidget):
    """Shows names side by side in up to `most_lines` lines, so that a few dozen can be ticked without scrolling.

    It only reports a click on a name. Its owner then displays the new ticks.
    """

    toggled = Signal(str, bool)
    """Carries the name, and whether the user wants it ticked."""

    def __init__(self, accessible_name: str, most_lines: int) -> None:
        super().__init__()
        self._most_lines = most_lines
        self._names: Sequence[str] = ()
        self.setAccessibleName(accessible_name)
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFrameShape(QFrame.Shape.NoFrame)

    def display(self, names: Sequence[str], ticked: Container[str], fixed: Container[str] = ()) -> None:
        """Show the names with their ticks. Those that are `fixed` cannot be changed."""
        if names != self._names:
            self._names = names
            self.clear()
            widest = min(max(map(self.fontMetrics().horizontalAdvance, names), default=0), _WIDEST_NAME)
            self.setGridSize(QSize(widest + _BOX_WIDTH, self.fontMetrics().height() + 4))
            for name in names:
                item = QListWidgetItem(name, self)
                item.setToolTip(tip(name))
                item.setSizeHint(self.gridSize())
            self._fit_height()
        for j, name in enumerate(names):
            self.item(j).setCheckState(Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked)
            self.item(j).setFlags(Qt.ItemFlag.NoItemFlags if name in fixed else Qt.ItemFlag.ItemIsEnabled)

    def _fit_height(self) -> None:
        room = self.width() - self.verticalScrollBar().sizeHint().width() - 2
        lines = -(-self.count() // max(room // max(self.gridSize().width(), 1), 1))
        self.setFixedHeight(min(max(lines, 1), self._most_lines) * max(self.gridSize().height(), 0) + 2)

    def _toggle(self, item: QListWidgetItem | None) -> None:
        if item is not None and item.flags() & Qt.ItemFlag.ItemIsEnabled:
            self.toggled.emit(item.text(), item.checkState() != Qt.CheckState.Checked)

    @guarded()
    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_height()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and event.type() == QEvent.Type.MouseButtonPress:
            self._toggle(self.itemAt(event.position().toPoint()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._toggle(self.currentItem())
        else:
            super().keyPressEvent(event)
