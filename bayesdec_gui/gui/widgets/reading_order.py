"""The order in which Tab goes through the controls, and the ring that shows where it is."""

from collections.abc import Iterator
from functools import cmp_to_key

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget


def in_reading_order(widget: QWidget) -> Iterator[QWidget]:
    """Yield the controls inside a widget that Tab can reach, from left to right and from top to bottom.

    Qt's own order is the one in which they happened to be made.
    """

    def compare(one: QWidget, other: QWidget) -> int:
        is_beside = one.y() < other.y() + other.height() and other.y() < one.y() + one.height()
        return one.x() - other.x() if is_beside and one.x() != other.x() else one.y() - other.y()

    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    visible = [child for child in children if child.isVisible() and not child.isWindow()]
    for child in sorted(visible, key=cmp_to_key(compare)):
        is_control = child.focusPolicy() & Qt.FocusPolicy.TabFocus and child.focusProxy() is None
        if is_control and child.isEnabled():
            yield child
        if not is_control or isinstance(child, QScrollArea):  # a page that scrolls has controls of its own
            yield from in_reading_order(child)


class FocusRing(QFrame):
    """Shows a ring round the control that Tab has reached. A click needs none, as it shows where the focus went."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setObjectName("ring")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        self._target: QWidget = window
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._track_target)

    def go_to(self, target: QWidget) -> None:
        """Put the ring round a control, and keep it there until the control loses the focus."""
        self._target = target
        self._timer.start()
        self._track_target()

    def _track_target(self) -> None:
        """Fit the ring to its control, which may have moved, or hide the ring if the focus has left it."""
        if (focused := self.window().focusWidget()) is not self._target or focused is None or not focused.isVisible():
            self._timer.stop()
            self.hide()
            return
        shown = focused.visibleRegion().boundingRect().adjusted(-3, -1, 3, 1)
        self.setGeometry(shown.translated(focused.mapTo(self.window(), QPoint())))
        self.show()
        self.raise_()
