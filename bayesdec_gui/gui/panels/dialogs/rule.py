"""Holds the dialog that exports the decision rule as code."""

from collections.abc import Callable

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialogButtonBox, QPlainTextEdit, QWidget

from bayesdec_gui.core.decision.rule_clauses import Clause, clauses
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.util.progress import Cancelled
from bayesdec_gui.gui.panels.dialogs.form import FormDialog
from bayesdec_gui.gui.panels.dialogs.unobserved import UNOBSERVED_TITLE, unobserved_action_chooser
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for
from bayesdec_gui.gui.widgets.controls import ValueChooser, row
from bayesdec_gui.io.formats import DIALECTS, RULES
from bayesdec_gui.io.rules.export import rule_file

Export = Callable[[dict[str, str], Callable[[str], bytes]], bool]

_LANGUAGES: dict[tuple[str, str | None], str] = {
    ("py", None): "Python",
    **{("sql", dialect): f"SQL for {name}" for dialect, name in DIALECTS.items()},
    ("json", None): "JSON",
}


class RuleDialog(FormDialog):
    """Shows a rule as code in the chosen language, and saves it through `export`.

    `rule` is the scenario's clauses with the priors deciding a case that has nothing observed.
    """

    def __init__(self, scenario: Scenario, rule: list[Clause], export: Export, parent: QWidget) -> None:
        super().__init__("Export the rule", parent)
        self._scenario, self._export, self._content = scenario, export, b""
        self._rules: dict[str | None, list[Clause]] = {None: rule}
        self._language, self._if_unobserved = ValueChooser("Language", _LANGUAGES), unobserved_action_chooser(scenario)
        self._code = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self._code.setAccessibleName("The rule as code")
        self._code.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self._code.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.form.addRow("Language", row(self._language, None))
        self.form.addRow(UNOBSERVED_TITLE, row(self._if_unobserved, None))
        self.form.addRow(self._code)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Save…")
        for chooser in (self._language, self._if_unobserved):
            chooser.currentIndexChanged.connect(self._write_code)
        self.resize(820, 520)
        self._write_code()

    def _write_code(self) -> None:
        action, (kind, dialect) = self._if_unobserved.value, self._language.value

        def code(_progress: object) -> bytes:
            if action not in self._rules:
                self._rules[action] = clauses(self._scenario, action)
            return rule_file(self._scenario, self._rules[action], kind, dialect)

        try:
            self._content = wait_for(self, "Writing the rule…", code)
        except Cancelled:
            self.reject()
        else:
            self._code.setPlainText(self._content.decode())

    def submit(self) -> bool:
        kind = self._language.value[0]
        return self._export({kind: RULES[kind]}, lambda _: self._content)
