"""A dialog that stays open, and says why, when what it asks for cannot be done."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.progress import Cancelled
from bayesdec_gui.gui.widgets.controls import column, label
from bayesdec_gui.text.formats import sentence


class FormDialog(QDialog):
    def __init__(self, title: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.form = QFormLayout()
        self.problem = label(role="alarm", wrap=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.setContentsMargins(14, 14, 14, 12)
        self.setLayout(column(self.form, self.problem, self.buttons, spacing=8))

    def showEvent(self, event: QShowEvent) -> None:
        """The buttons were made first, and would otherwise take the focus from the form."""
        super().showEvent(event)
        if self.focusWidget() is None or self.buttons.isAncestorOf(self.focusWidget()):
            self.buttons.buttons()[-1].setFocus()
            self.focusNextChild()

    def carry_out(self) -> bool:
        """Do what the dialog is for, and say whether it may close."""
        raise NotImplementedError

    def accept(self) -> None:
        try:
            if self.carry_out():
                super().accept()
        except Cancelled:
            self.problem.clear()
        except ScenarioError as error:
            self.problem.setText(sentence(str(error)))
