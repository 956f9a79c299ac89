"""The workspace that shows the worked steps."""

from collections.abc import Callable

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPushButton

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.state.views import View
from bayesdec_gui.gui.widgets.controls import column, confirm, row
from bayesdec_gui.gui.widgets.reader import Reader
from bayesdec_gui.text.steps import step_blocks, steps_latex, steps_text


class Steps(View):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.setObjectName("page")
        self._reader = Reader("Worked steps")
        buttons = [self._copier("Copy as text", steps_text), self._copier("Copy as LaTeX", steps_latex)]
        self.setContentsMargins(14, 8, 14, 8)
        self.setLayout(column(row(None, *buttons), self._reader))

    def _copier(self, text: str, write: Callable[[Analysis], str]) -> QPushButton:
        made = QPushButton(text)
        made.clicked.connect(lambda: QGuiApplication.clipboard().setText(write(self.controller.analysis)))
        made.clicked.connect(lambda: confirm("Copied", made))
        return made

    def refresh(self) -> None:
        self._reader.display(step_blocks(self.controller.analysis))
