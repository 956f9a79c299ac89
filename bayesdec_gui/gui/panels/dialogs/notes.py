"""Holds the dialog for a scenario's title and notes."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from bayesdec_gui.gui.panels.dialogs.form import FormDialog
from bayesdec_gui.gui.state.controller import Controller


class NotesDialog(FormDialog):
    """Edits the scenario's title and notes as one undoable change."""

    def __init__(self, controller: Controller, parent: QWidget) -> None:
        super().__init__("Title and notes", parent)
        self._controller = controller
        self._title = QLineEdit(controller.scenario.title)
        self._notes = QPlainTextEdit(controller.scenario.notes)
        self._notes.setTabChangesFocus(True)
        self.form.addRow("Title", self._title)
        self.form.addRow("Notes", self._notes)
        self.resize(520, 260)

    def submit(self) -> bool:
        scenario = replace(self._controller.scenario, title=self._title.text(), notes=self._notes.toPlainText())
        self._controller.apply("Edit the title and notes", scenario)
        return True
