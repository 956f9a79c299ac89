"""Holds the dialog that sets the losses of a scenario with two classes from the costs of its two mistakes."""

from PySide6.QtWidgets import QLineEdit, QWidget

from bayesdec_gui.editing.edits.losses import false_positive_negative, mistake_costs
from bayesdec_gui.gui.panels.dialogs.form import FormDialog
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import Chooser
from bayesdec_gui.gui.widgets.entry import read_number
from bayesdec_gui.util.numerals import exact_text


class MistakeCostsDialog(FormDialog):
    """Asks for the positive class and the costs of a false positive and a false negative, and sets the losses."""

    def __init__(self, controller: Controller, parent: QWidget) -> None:
        super().__init__("False positive and false negative", parent)
        self._controller = controller
        self._positive = Chooser("Positive class", controller.scenario.classes)
        costs = mistake_costs(controller.scenario)
        positive = 1 if costs[1] > costs[0] else 0  # the class that costs more to miss
        self._positive.setCurrentIndex(positive)
        self._false_alarm = QLineEdit(exact_text(costs[1 - positive]))
        self._miss = QLineEdit(exact_text(costs[positive]))
        self.form.addRow("The positive class is", self._positive)
        self.form.addRow("A false positive (a false alarm) costs", self._false_alarm)
        self.form.addRow("A false negative (a miss) costs", self._miss)

    def submit(self) -> bool:
        costs = read_number(self._false_alarm.text()), read_number(self._miss.text())
        scenario = false_positive_negative(self._controller.scenario, self._positive.currentIndex(), *costs)
        self._controller.apply("Set the costs of mistakes", scenario)
        return True
