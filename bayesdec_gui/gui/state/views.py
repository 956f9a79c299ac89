"""Parts of the window that follow the controller."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.guard import guarded


class View(QWidget):
    """A part of the window that follows the controller, and does nothing while it is hidden."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller = controller
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        controller.changed.connect(self._follow)

    def refresh(self) -> None:
        raise NotImplementedError

    @guarded()
    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _follow(self) -> None:
        if self.isVisible():
            self.refresh()


class AsyncView(View):
    """A view of results that may be slow. It is shown again as each one that it asked for arrives."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._waiting = False
        controller.background.progressed.connect(self._follow_background)

    def show_results(self) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        before = self.controller.background.requests_made
        self.show_results()
        self._waiting = self.controller.background.requests_made > before

    def _follow_background(self) -> None:
        if self._waiting:
            self._follow()
