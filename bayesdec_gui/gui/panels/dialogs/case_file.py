"""Holds the dialog that reads the Learn workspace's cases from a file."""

from functools import partial

from PySide6.QtWidgets import QDialogButtonBox, QMessageBox, QWidget

from bayesdec_gui.files.readers import roles
from bayesdec_gui.files.readers.cases import read_cases
from bayesdec_gui.files.readers.numbers import holds_numbers
from bayesdec_gui.files.readers.table import ROW, Table
from bayesdec_gui.gui.panels.dialogs.cases import use_cases
from bayesdec_gui.gui.panels.dialogs.prompts import show_message
from bayesdec_gui.gui.panels.dialogs.table import PREVIEW_ROWS, TableDialog
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import ValueChooser, label
from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.model.learning_setup import Learning
from bayesdec_gui.topics.inputs.text import source_name
from bayesdec_gui.topics.learn import setup_edits
from bayesdec_gui.util.checks import ScenarioError

_ROLES: dict[roles.Role, str] = {
    "class": "true class",
    "number": "number",
    "category": "category",
    "unused": "not used",
}


class CaseFileDialog(TableDialog):
    """Previews a table, asks for the role of each column, and copies the chosen columns into the learning set-up."""

    def __init__(self, table_spec: TableSpec, controller: Controller, setup: Learning, parent: QWidget) -> None:
        super().__init__(f"Learn from {source_name(table_spec)}", table_spec, [], parent)
        self._controller, self._setup = controller, setup
        self._role_choosers: list[ValueChooser[roles.Role]] = []
        self.form.addRow(label("The cases are kept inside the scenario, and saved with it.", "quiet"))
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Take the cases")

    def show_table(self, table: Table) -> None:
        head, guessed = table.head.head(PREVIEW_ROWS), roles.guess(table, scores=False).roles
        self.fill_preview(table.names, head[ROW].to_list(), head.drop(ROW).rows(), blank_rows=1)
        class_column = guessed.index("class")
        if holds_numbers(table, class_column) and (
            len(roles.count_first_values(table, class_column)) > 2 or len(guessed) == 1
        ):
            guessed[class_column] = "number"  # cases need no classes, and this looks more like a measurement
        self._role_choosers = [ValueChooser(f"Role of {name}", _ROLES) for name in table.names]
        for chooser, role in zip(self._role_choosers, guessed, strict=True):
            chooser.value = role
        self.put_above_columns(self._role_choosers)

    def submit(self) -> bool:
        used = {j: each.value for j, each in enumerate(self._role_choosers) if each.value != "unused"}
        class_columns = [j for j, role in used.items() if role == "class"]
        if self.table is None or not used or len(class_columns) > 1:
            raise ScenarioError("choose some columns, and at most one as the true class")
        names = self.table.names
        text_columns = [j for j, role in used.items() if role != "number"]
        cases, remark = wait_for(self, "Reading the cases…", partial(read_cases, self.table, list(used), text_columns))
        columns = tuple(names[j] for j in used)
        class_column_name = names[class_columns[0]] if class_columns else None
        setup = setup_edits.with_cases(self._controller.scenario, self._setup, columns, cases, class_column_name)
        if remark:
            show_message(self, remark, QMessageBox.StandardButton.Ok, QMessageBox.Icon.Information)
        return use_cases(self._controller, setup)
