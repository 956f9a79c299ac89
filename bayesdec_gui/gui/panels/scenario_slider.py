"""Holds a slider that edits the scenario."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider

from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.model.scenario import Scenario


class ScenarioSlider(QSlider):
    """Previews a scenario at each step of a drag, and records one undoable change when the drag ends.

    `scenario_at` returns the scenario for a position of the slider.
    """

    def __init__(self, controller: Controller, name: str, scenario_at: Callable[[int], Scenario]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._controller, self._scenario_at = controller, scenario_at
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.WheelFocus)  # so that the wheel, too, commits any typing first
        self.valueChanged.connect(self._move)
        self.sliderReleased.connect(self._finish)

    def display(self, position: int, maximum: int) -> None:
        """Set the position and the maximum without editing the scenario, unless the user is dragging the slider."""
        if not self.isSliderDown():
            with QSignalBlocker(self):
                self.setMaximum(maximum)
                self.setValue(position)

    def _move(self, position: int) -> None:
        self._controller.preview(self._scenario_at(position))
        if not self.isSliderDown():
            self._finish()

    def _finish(self) -> None:
        if self.sliderPosition() != self.value():  # without tracking, the value follows the release
            return
        self._controller.apply(f"Change the {self.accessibleName().lower()}", self._controller.scenario)
