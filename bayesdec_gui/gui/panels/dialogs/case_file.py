"""Cases to learn from, out of a file."""

from functools import partial

from PySide6.QtWidgets import QDialogButtonBox, QMessageBox, QWidget

from bayesdec_gui.core.learn import setup_edits
from bayesdec_gui.core.model.data_spec import TableSpec
from bayesdec_gui.core.model.learning_setup import Learning
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.gui.panels.dialogs.cases import use_cases
from bayesdec_gui.gui.panels.dialogs.paths import ask
from bayesdec_gui.gui.panels.dialogs.table import PREVIEW_ROWS, TableDialog
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import Options, label
from bayesdec_gui.io.readers import roles
from bayesdec_gui.io.readers.cases import read_cases
from bayesdec_gui.io.readers.cells import holds_numbers
from bayesdec_gui.io.readers.table import ROW, Table
from bayesdec_gui.text.data import source_name

_ROLES: dict[roles.Role, str] = {
    "class": "true class",
    "number": "number",
    "category": "category",
    "unused": "not used",
}


class CaseFileDialog(TableDialog):
    def __init__(self, table_spec: TableSpec, controller: Controller, setup: Learning, parent: QWidget) -> None:
        super().__init__(f"Learn from {source_name(table_spec)}", table_spec, [], parent)
        self._controller, self._setup, self._roles = controller, setup, list[Options[roles.Role]]()
        self.form.addRow(label("The cases are kept inside the scenario, and saved with it.", "quiet"))
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Take the cases")

    def show_table(self, table: Table) -> None:
        head, guessed = table.head.head(PREVIEW_ROWS), roles.guess(table, scores=False).roles
        self.fill(table.names, head[ROW].to_list(), head.drop(ROW).rows(), above=1)
        j = guessed.index("class")
        if holds_numbers(table, j) and (len(roles.values_in(table, j)) > 2 or len(guessed) == 1):
            guessed[j] = "number"  # cases need no classes
        self._roles = [Options(f"Role of {name}", _ROLES) for name in table.names]
        for chooser, role in zip(self._roles, guessed, strict=True):
            chooser.value = role
        self.put_above(self._roles)

    def carry_out(self) -> bool:
        used = {j: each.value for j, each in enumerate(self._roles) if each.value != "unused"}
        classes = [j for j, role in used.items() if role == "class"]
        if self.table is None or not used or classes[1:]:
            raise ScenarioError("choose some columns, and at most one as the true class")
        texts, names = [j for j, role in used.items() if role != "number"], self.table.names
        cases, remark = wait_for(self, "Reading the cases…", partial(read_cases, self.table, list(used), texts))
        columns, name = tuple(names[j] for j in used), names[classes[0]] if classes else None
        setup = setup_edits.with_cases(self._controller.scenario, self._setup, columns, cases, name)
        if remark:
            ask(self, remark, QMessageBox.StandardButton.Ok, QMessageBox.Icon.Information)
        return use_cases(self._controller, setup)
