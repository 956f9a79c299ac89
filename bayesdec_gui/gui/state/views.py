"""Base classes for the parts of the window that show the controller's scenario."""

from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.editing import postponed
from bayesdec_gui.gui.widgets.guard import guarded


class View(QWidget):
    """Shows some part of the scenario, and refreshes after each change.

    While hidden, it does nothing. While the user edits one of its controls, it waits, since a refresh may refill, hide
    or replace that control.
    """

    ignored_fields: ClassVar[frozenset[str]] = frozenset()
    """Fields of the scenario that nothing in the view depends on. An edit of these alone does not refresh it."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller = controller
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        controller.changed.connect(self._follow_change)
        controller.opened.connect(self._let_go_if_hidden)

    def refresh(self) -> None:
        """Bring the widgets up to date with the controller's analysis."""
        raise NotImplementedError

    def let_go(self) -> None:
        """Drop whatever holds the last scenario's results or rows. This is called if another is opened while hidden."""

    def _let_go_if_hidden(self) -> None:
        if not self.isVisible():
            self.let_go()

    @guarded()
    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _follow_change(self) -> None:
        if not (self.controller.edited and self.controller.edited <= self.ignored_fields):
            self._refresh_if_visible()

    def _refresh_if_visible(self) -> None:
        if self.isVisible() and not self._waits_for_edit():
            self.refresh()

    def _waits_for_edit(self) -> bool:
        return postponed(self, self._refresh_if_visible)


class AsyncView(View):
    """Shows results that may be slow, and refreshes again as each one that it asked for arrives."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._waiting = False
        controller.background.progressed.connect(self._refresh_if_waiting)

    def show_results(self) -> None:
        """Show the results that are ready, and ask for the rest. Subclasses override this rather than `refresh`."""
        raise NotImplementedError

    def refresh(self) -> None:
        requests_before = self.controller.background.requests_made
        self.show_results()
        self._waiting = self.controller.background.requests_made > requests_before

    def _waits_for_edit(self) -> bool:
        """Return False, so that results appear as they arrive. Each field, list and table waits for itself."""
        return False

    def _refresh_if_waiting(self) -> None:
        if self._waiting:
            self._refresh_if_visible()
