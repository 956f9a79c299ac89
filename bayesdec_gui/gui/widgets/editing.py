"""Keeps an edit that is under way safe from whatever else happens in the window.

There are two rules. An update that would touch the editor asks `postponed`, and waits until the edit ends. A command of
the user's calls `finish_typing`, and so acts on what was typed.
"""

from collections.abc import Callable
from functools import partial
from weakref import WeakSet

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

_under_way: WeakSet["Edit"] = WeakSet()


class Edit:
    """Marks the time for which the user types in a widget, or holds its list open. The widget must keep this object.

    `finish` commits the typing, and returns False if it was refused.
    """

    def __init__(self, editor: QWidget, finish: Callable[[], bool] = lambda: True) -> None:
        self.editor, self.finish = editor, finish
        self.waiting: dict[Callable[[], None], QWidget] = {}
        """The updates that were postponed, each with the widget that it belongs to."""

    def begin(self) -> None:
        """Start to postpone the updates of the editor, and of the widgets that hold it."""
        _under_way.add(self)

    def end(self) -> None:
        """Let updates through again. Those that waited run from the event loop, after the edit has been committed."""
        _under_way.discard(self)
        waiting, self.waiting = self.waiting, {}
        for update, widget in waiting.items():
            # Not with the widget as the timer's context: if that is deleted first, PySide keeps `update` for ever.
            QTimer.singleShot(0, partial(_update_if_alive, widget, update))


def _update_if_alive(widget: QWidget, update: Callable[[], None]) -> None:
    if isValid(widget):
        update()


def _edits_in(widget: QWidget) -> list[Edit]:
    """Return the edits under way in a widget or in its descendants, other than those in its dialogs."""
    return [
        each
        for each in _under_way
        if isValid(each.editor) and (each.editor is widget or widget.isAncestorOf(each.editor))
    ]


def postponed(widget: QWidget, update: Callable[[], None]) -> bool:
    """Return whether the user is editing something in `widget`. If so, `update` is called once when that ends."""
    if edits := _edits_in(widget) if _under_way else []:
        edits[0].waiting[update] = widget
    return bool(edits)


def finish_typing(widget: QWidget) -> bool:
    """Commit whatever is half typed in a widget's window, and return False if it was refused.

    A command should then stop, so that the user reads the reason rather than believes that the entry was taken.
    """
    return all(each.finish() for each in _edits_in(widget.window()))
