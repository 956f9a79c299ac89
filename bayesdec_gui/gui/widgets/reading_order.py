"""The order in which Tab goes through the controls, and the ring that shows where it is."""

from collections.abc import Iterator
from functools import cmp_to_key

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QFrame, QWidget


def in_reading_order(widget: QWidget) -> Iterator[QWidget]:
    """The controls that Tab can reach, as they lie on the screen rather than as they happened to be made."""

    def compare(one: QWidget, other: QWidget) -> int:
        is_beside = one.y() < other.y() + other.height() and other.y() < one.y() + one.height()
        return one.x() - other.x() if is_beside and one.x() != other.x() else one.y() - other.y()

    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    for child in sorted(
        (each for each in children if each.isVisible() and not each.isWindow()), key=cmp_to_key(compare)
    ):
        if child.focusPolicy() & Qt.FocusPolicy.TabFocus and child.focusProxy() is None:
            yield from [child] * child.isEnabled()
        else:
            yield from in_reading_order(child)


class FocusRing(QFrame):
    """Only after Tab, since a click shows well enough where the focus went."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setObjectName("ring")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        self._target: QWidget = window
        self._watch = QTimer(self, interval=100)
        self._watch.timeout.connect(self._follow)

    def go_to(self, target: QWidget) -> None:
        self._target = target
        self._watch.start()
        self._follow()

    def _follow(self) -> None:
        if (focused := self.window().focusWidget()) is not self._target or focused is None or not focused.isVisible():
            self._watch.stop()
            self.hide()
            return
        shown = focused.visibleRegion().boundingRect().adjusted(-3, -1, 3, 1)
        self.setGeometry(shown.translated(focused.mapTo(self.window(), QPoint())))
        self.show()
        self.raise_()
