"""A slider that edits the scenario: a preview at each step, and one change at the end."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider

from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.gui.state.controller import Controller


class Dial(QSlider):
    def __init__(self, controller: Controller, name: str, make: Callable[[int], Scenario]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._controller, self._make = controller, make
        self.setAccessibleName(name)
        self.valueChanged.connect(self._move)
        self.sliderReleased.connect(self._finish)

    def display(self, position: int, most: int) -> None:
        if not self.isSliderDown():
            with QSignalBlocker(self):
                self.setMaximum(most)
                self.setValue(position)

    def _move(self, position: int) -> None:
        self._controller.preview(self._make(position))
        if not self.isSliderDown():
            self._finish()

    def _finish(self) -> None:
        if self.sliderPosition() != self.value():  # without tracking, the value follows the release
            return
        self._controller.apply(f"Change the {self.accessibleName().lower()}", self._controller.scenario)
