"""Holds the dialog that exports the decision rule as code."""

from collections.abc import Callable
from functools import cache, partial

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialogButtonBox, QPlainTextEdit, QWidget

from bayesdec_gui.files.code.clauses import why_no_clauses
from bayesdec_gui.files.code.export import RuleWriter
from bayesdec_gui.files.formats import DIALECTS, RULES
from bayesdec_gui.gui.panels.dialogs.form import FormDialog
from bayesdec_gui.gui.panels.dialogs.unobserved import UNOBSERVED_TITLE, unobserved_action_chooser
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for
from bayesdec_gui.gui.widgets.controls import ValueChooser, row
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Cancelled

Export = Callable[[dict[str, str], Callable[[str], bytes]], bool]

_LONGEST_LINE = 2000
_LANGUAGES: dict[tuple[str, str | None], str] = {
    ("py", None): "Python",
    **{("sql", dialect): f"SQL for {name}" for dialect, name in DIALECTS.items()},
    ("json", None): "JSON",
}


class RuleDialog(FormDialog):
    """Shows a rule as code in the chosen language, and saves it through `export`."""

    def __init__(self, scenario: Scenario, rule: Rule, export: Export, parent: QWidget) -> None:
        super().__init__("Export the rule", parent)
        self._export, self._content = export, b""
        self._writer_for = cache(partial(RuleWriter, rule))
        languages = {key: name for key, name in _LANGUAGES.items() if key[0] != "json" or not why_no_clauses(rule)}
        self._language = ValueChooser("Language", languages)
        self._if_unobserved = unobserved_action_chooser(scenario, rule)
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
        save = self.buttons.button(QDialogButtonBox.StandardButton.Ok)
        try:
            self._content = wait_for(
                self, "Writing the rule…", lambda _: self._writer_for(action).content(kind, dialect)
            )
        except Cancelled:
            self.reject()
        except ScenarioError as error:
            self._code.clear()
            self.show_problem(error)
            save.setEnabled(False)
        else:
            self.problem.clear()
            save.setEnabled(True)
            lines = self._content.decode().splitlines()
            # A very long line would take the editor minutes to lay out.
            self._code.setPlainText(
                "\n".join(line if len(line) < _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…" for line in lines)
            )

    def submit(self) -> bool:
        kind = self._language.value[0]
        return self._export({kind: RULES[kind]}, lambda _: self._content)
