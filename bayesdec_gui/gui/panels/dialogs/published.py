"""Holds the dialog that starts a scenario from a published test."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from bayesdec_gui.editing.published import ENTRIES, EntryError, published_scenario, rivals_of
from bayesdec_gui.gui.panels.dialogs.form import FormDialog
from bayesdec_gui.gui.widgets.controls import label
from bayesdec_gui.gui.widgets.entry import decimal_comma
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.util.checks import ScenarioError

_PARTS = {
    "The test, as the paper gives it": (
        {"sensitivity": "Sensitivity", "specificity": "Specificity"},
        {"lr_positive": "or likelihood ratios: LR+", "lr_negative": "LR−"},
        {"ill": "from patients with the condition", "well": "and without it"},
        {"tp": "or counts: true positives", "fp": "false positives"},
        {"fn": "false negatives", "tn": "true negatives"},
    ),
    "Your patient": ({"pretest": "Pre-test probability"},),
    "When you would treat": (
        {"threshold": "Above a probability of"},
        {"miss_cost": "or costs: a missed case", "needless_cost": "a needless treatment"},
        {"price": "the test itself"},
    ),
}
"""The rows of fields under each heading, as the caption of each entry."""
_HINTS = {
    **dict.fromkeys(("sensitivity", "specificity", "pretest", "threshold"), "% or 0 to 1"),
    **dict.fromkeys(("ill", "well", "price"), "optional"),
}
_FIELD_DIGITS = 13


class PublishedTestDialog(FormDialog):
    """Asks about a test and a patient, and passes their scenario to `adopt`, which returns whether it was taken.

    Every way to state the test is on show, so none has to be chosen first. Typing in one greys out its rivals.
    """

    def __init__(self, adopt: Callable[[Scenario], bool], parent: QWidget) -> None:
        super().__init__("A published test", parent)
        self._adopt = adopt
        self._fields: dict[str, QLineEdit] = {}
        self._captions: dict[str, QWidget] = {}
        grid = QGridLayout()
        self.form.addRow(grid)
        for heading, rows in _PARTS.items():
            grid.addWidget(label(heading, "heading"), grid.rowCount(), 0, 1, 4)
            for captions in rows:
                line = grid.rowCount()
                for i, (key, caption) in enumerate(captions.items()):
                    self._captions[key], self._fields[key] = label(caption), self._field(key)
                    grid.addWidget(self._captions[key], line, 2 * i, Qt.AlignmentFlag.AlignRight)
                    grid.addWidget(self._fields[key], line, 2 * i + 1)

    def _field(self, key: str) -> QLineEdit:
        field = QLineEdit(placeholderText=_HINTS.get(key, ""))
        field.setAccessibleName(ENTRIES[key])
        field.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * _FIELD_DIGITS))
        field.textChanged.connect(self._grey_out_rivals)
        return field

    def _typed(self) -> dict[str, str]:
        return {key: field.text() for key, field in self._fields.items() if field.text().strip()}

    def _grey_out_rivals(self) -> None:
        rivals = {each for key in self._typed() for each in rivals_of(key)}
        for key, field in self._fields.items():
            for widget in (field, self._captions[key]):
                widget.setEnabled(key not in rivals)

    def show_problem(self, error: ScenarioError) -> None:
        super().show_problem(error)
        if isinstance(error, EntryError):
            self._fields[error.key].setFocus()
            self._fields[error.key].selectAll()

    def submit(self) -> bool:
        return self._adopt(published_scenario(self._typed(), decimal_comma()))
