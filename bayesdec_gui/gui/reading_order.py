"""The order in which Tab goes through the controls."""

from collections.abc import Iterator
from functools import cmp_to_key

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget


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
