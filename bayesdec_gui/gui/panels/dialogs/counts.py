"""Holds the dialog that says how many cases the priors and the outcome tables were counted from."""

from PySide6.QtWidgets import QFormLayout, QLineEdit, QScrollArea, QWidget

from bayesdec_gui.editing.edits.counts import with_case_counts
from bayesdec_gui.gui.panels.dialogs.form import FormDialog
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import label
from bayesdec_gui.gui.widgets.entry import read_number
from bayesdec_gui.model.likelihoods.features import Table
from bayesdec_gui.model.terms import terms
from bayesdec_gui.util.checks import Row, ScenarioError
from bayesdec_gui.util.numerals import exact_text


class CountsDialog(FormDialog):
    """Asks for a number of cases for the priors and for each row of each table. An empty field means certain."""

    def __init__(self, controller: Controller, parent: QWidget) -> None:
        super().__init__("Counted from how many cases?", parent)
        self._controller, scenario = controller, controller.scenario
        page, scroller = QWidget(), QScrollArea(widgetResizable=True)
        self._fields = QFormLayout(page)
        scroller.setWidget(page)
        scroller.setMinimumWidth(380)
        self.form.addRow(label("Fewer cases make a share less certain. This changes no decision.", "quiet", wrap=True))
        self.form.addRow(scroller)
        self._priors = self._field(f"The {terms(scenario).priors}", scenario.prior_cases)
        self._tables = {
            j: [
                self._field(f"{each.name}, in “{name}”", each.cases[k] if each.cases else None)
                for k, name in enumerate(scenario.classes)
            ]
            for j, each in enumerate(scenario.features)
            if isinstance(each, Table)
        }

    def _field(self, name: str, cases: float | None) -> QLineEdit:
        field = QLineEdit("" if cases is None else exact_text(cases), placeholderText="certain")
        field.setAccessibleName(name)
        self._fields.addRow(label(name), field)
        return field

    @staticmethod
    def _counts(fields: list[QLineEdit]) -> Row:
        empty = [each for each in fields if not each.text().strip()]
        if 0 < len(empty) < len(fields):
            raise ScenarioError(f"give a number for {empty[0].accessibleName()} too, or none for that table")
        return () if empty else tuple(read_number(each.text()) for each in fields)

    def submit(self) -> bool:
        priors, tables = self._counts([self._priors]), {j: self._counts(each) for j, each in self._tables.items()}
        scenario = with_case_counts(self._controller.scenario, priors[0] if priors else None, tables)
        self._controller.apply("Set the numbers of cases", scenario)
        return True
