"""Switches a window into presentation mode and back."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMainWindow, QToolBar, QWidget

from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.gui.app.tabs import Tabs
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.preferences import Splitter, magnification

if TYPE_CHECKING:
    from bayesdec_gui.gui.workspaces.stage import Stage


_PANEL_WIDTH = 290  # pixels, at the usual size of text


class Presenter:
    """Puts a stage in place of the tabs, full screen and with the side panels folded away.

    `restyle` applies the size of text that suits `is_presenting`.
    """

    def __init__(
        self, window: QMainWindow, controller: Controller, columns: Splitter, tabs: Tabs, restyle: Callable[[], None]
    ) -> None:
        self._window, self._controller, self._columns, self._tabs, self._restyle = (
            window,
            controller,
            columns,
            tabs,
            restyle,
        )
        self._stage: Stage | None = None
        self._sizes, self._state = columns.saveState(), window.windowState()
        self.is_presenting = False
        tabs.currentChanged.connect(self.leave)

    @property
    def figure(self) -> Figure:
        """The figure on show, whether on the stage or in a workspace."""
        return self._stage.figure if self._stage is not None and self.is_presenting else self._tabs.figure

    def toggle(self) -> None:
        """Start the presentation with the plots on show, or leave it."""
        if self.is_presenting:
            self.leave()
            return
        self._sizes, self._state = self._columns.saveState(), self._window.windowState()
        self._stage = self._stage or self._create_stage()
        self._stage.start(self._tabs.figure, is_lesson=self._tabs.title == "Learn")
        self._switch(is_presenting=True)
        self._window.showFullScreen()
        self._stage.setFocus()

    def leave(self) -> None:
        """Go back to the workspaces, if the window is presenting."""
        if self.is_presenting:
            self._switch(is_presenting=False)
            self._window.setWindowState(self._state)
            self._columns.restoreState(self._sizes)

    def _side_panels(self) -> tuple[QWidget, QWidget]:
        left, right = self._columns.widget(0), self._columns.widget(2)
        assert left is not None and right is not None
        return left, right

    def _switch(self, is_presenting: bool) -> None:
        assert self._stage is not None
        self.is_presenting = is_presenting
        usual = [self._window.menuBar(), *self._window.findChildren(QToolBar), self._tabs, *self._side_panels()]
        shown, hidden = ([self._stage], usual) if is_presenting else (usual, [self._stage])
        for part in shown:  # first, so that the focus always has somewhere to go
            part.show()
        for part in hidden:
            part.hide()
        self._restyle()

    def _create_stage(self) -> "Stage":
        from bayesdec_gui.gui.workspaces.stage import Stage  # loaded only for a presentation

        stage, (tables, results) = Stage(self._controller), self._side_panels()
        stage.tables_toggled.connect(lambda: self._fold(tables))
        stage.results_toggled.connect(lambda: self._fold(results))
        stage.left.connect(self.leave)
        self._tabs.parentWidget().layout().addWidget(stage)  # type: ignore[union-attr]
        return stage

    def _fold(self, panel: QWidget) -> None:
        """Fold a side panel away, or bring it back. It replaces the other if both would leave the plots no room."""
        width, is_opening = round(_PANEL_WIDTH * magnification()), not panel.isVisible()
        if is_opening and self._columns.width() < 4 * width:
            for each in self._side_panels():
                each.hide()
        panel.setVisible(is_opening)
        left, right = (width if each.isVisible() else 0 for each in self._side_panels())
        self._columns.setSizes([left, max(self._columns.width() - left - right, 1), right])
        assert self._stage is not None
        self._stage.set_results_beside(bool(right))
