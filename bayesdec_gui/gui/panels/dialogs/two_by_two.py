"""Holds the dialog that takes a published table of a test's results against the truth."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from bayesdec_gui.files.readers.two_by_two import CELLS, scenario_of_counts
from bayesdec_gui.gui.panels.dialogs.form import FormDialog
from bayesdec_gui.gui.widgets.entry import read_number
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.checks import ScenarioError


class TwoByTwoDialog(FormDialog):
    """Asks for the four counts, and passes their scenario to `adopt`, which returns whether it was taken."""

    def __init__(self, adopt: Callable[[Scenario], bool], parent: QWidget) -> None:
        super().__init__("A 2×2 table of counts", parent)
        self._adopt, self._fields = adopt, {name: QLineEdit() for name in CELLS}
        for name, field in self._fields.items():
            field.setAccessibleName(name)
            self.form.addRow(f"{name} ({CELLS[name][0]}, test {CELLS[name][1]})", field)

    def submit(self) -> bool:
        for name, field in self._fields.items():
            if not field.text().strip():
                raise ScenarioError(f"type the number of {name.lower()}, or 0")
        return self._adopt(scenario_of_counts([read_number(field.text()) for field in self._fields.values()]))
