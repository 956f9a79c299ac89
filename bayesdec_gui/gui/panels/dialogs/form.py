"""Holds the base class of the dialogs that have a form with OK and Cancel."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from bayesdec_gui.display.cures import with_controls
from bayesdec_gui.display.formats import as_sentence
from bayesdec_gui.gui.widgets.controls import column, label
from bayesdec_gui.gui.widgets.guard import guarded
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Cancelled


class FormDialog(QDialog):
    """Shows a form, and runs `submit` on OK. If that raises ScenarioError, the dialog stays open and says why."""

    def __init__(self, title: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.form = QFormLayout()
        self.problem = label(role="alarm", wrap=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        for each in self.buttons.buttons():  # they are made before the theme can refuse the platform's icons
            each.setIcon(QIcon())
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.setContentsMargins(14, 14, 14, 12)
        self.setLayout(column(self.form, self.problem, self.buttons, spacing=8))

    @guarded()
    def showEvent(self, event: QShowEvent) -> None:
        """Give the focus to the form. The buttons were created first, and would otherwise take it."""
        super().showEvent(event)
        if self.focusWidget() is None or self.buttons.isAncestorOf(self.focusWidget()):
            self.buttons.buttons()[0].setFocus()
            for _ in self.buttons.buttons():  # each system has its own order, so any number may lie in the way
                if self.buttons.isAncestorOf(self.focusWidget()):
                    self.focusNextChild()

    def show_problem(self, error: ScenarioError) -> None:
        """Say under the form what is wrong, and which control cures it."""
        self.problem.setText(as_sentence(with_controls(str(error))))

    def submit(self) -> bool:
        """Do what the dialog is for, and return whether it may close."""
        raise NotImplementedError

    def accept(self) -> None:
        try:
            if self.submit():
                super().accept()
        except Cancelled:
            self.problem.clear()
        except ScenarioError as error:
            self.show_problem(error)
