"""Holds the dialog that applies the decision rule to a table of new cases."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from bayesdec_gui.display.formats import probability
from bayesdec_gui.files.overwriting import check_replaceable
from bayesdec_gui.files.readers.deciding import Decider, with_known_missing_codes
from bayesdec_gui.files.readers.matching import wanted_names
from bayesdec_gui.files.readers.table import ROW, Table
from bayesdec_gui.gui.panels.dialogs.table import PREVIEW_ROWS, TableDialog
from bayesdec_gui.gui.panels.dialogs.unobserved import UNOBSERVED_TITLE, unobserved_action_chooser
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for
from bayesdec_gui.gui.widgets.controls import label, row, tip
from bayesdec_gui.gui.widgets.entry import Field
from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.topics.inputs.text import source_name
from bayesdec_gui.util.cells import split_cells

_MOST_WARNINGS = 8


class DecideDialog(TableDialog):
    """Previews the decisions for a table's first rows, and saves those for every row as CSV.

    `ask_for_path` asks where to save, and returns None if the user cancels.
    """

    def __init__(
        self,
        scenario: Scenario,
        rule: Rule,
        table_spec: TableSpec,
        ask_for_path: Callable[[], Path | None],
        parent: QWidget,
    ) -> None:
        super().__init__(
            f"Decide {source_name(table_spec)}",
            with_known_missing_codes(rule.saved.table, table_spec),
            wanted_names(rule.inputs, rule.saved.table),
            parent,
        )
        self._scenario, self._ask_for_path, self._summary = scenario, ask_for_path, label(wrap=True)
        self._rule = rule
        self._summary.setAccessibleName("Summary of the decisions")
        self._warnings = label(role="alarm", wrap=True)
        self._warnings.setAccessibleName("Warnings on the cases")
        self._if_unobserved = unobserved_action_chooser(scenario, rule)
        self._if_unobserved.activated.connect(lambda: self._reread())
        self._column_names: list[str] | None = None
        self._names_field = Field("Column names", self._name_columns)
        self._names_field.setPlaceholderText("as in the file")
        self._names_field.setToolTip(
            tip("A name for each column in order, with commas between, such as: id, age, weight")
        )
        self.form.addRow(row(label(UNOBSERVED_TITLE), self._if_unobserved, label("Column names"), self._names_field))
        self.form.addRow(self._summary)
        self.form.addRow(self._warnings)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Save every row…")
        self.buttons.button(QDialogButtonBox.StandardButton.Cancel).setText("Close")

    def _name_columns(self, text: str) -> None:
        self._column_names = next(split_cells(text, ","), None) or None
        self._names_field.display(text)
        self._reread()

    def _decider(self, table: Table) -> Decider:
        return Decider(self._rule, table, self._if_unobserved.value, self._column_names)

    def _show_summary(self, opening: str, decider: Decider) -> None:
        self._summary.setText(opening + " ".join(decider.summary()))
        self._warnings.setText(" ".join(decider.warnings()[:_MOST_WARNINGS]))

    def show_table(self, table: Table) -> None:
        self._summary.clear()
        self._warnings.clear()
        decider, head = self._decider(table), table.head.head(PREVIEW_ROWS)
        given_count = len(table.names)
        # The preview has the action and any limits behind it first, where they are seen without scrolling.
        first = [given_count + j for j, name in enumerate(decider.added) if name in ("action", "overruled_by")]
        names = [*decider.names, *decider.added]
        order = [*first, *(j for j in range(len(names)) if j not in first)]
        rows = []
        for cells in wait_for(self, "Deciding…", lambda _: decider.with_decisions(head)).rows():
            added = (probability(x, 4) if isinstance(x, float) else x or "" for x in cells[given_count:])
            texts = [*cells[:given_count], *added]
            rows.append(tuple(texts[j] for j in order))
        self.fill_preview([names[j] for j in order], head[ROW].to_list(), rows)
        opening = "A preview of the first rows. " if len(table.head) > len(head) else ""
        self._show_summary(opening, decider)

    def submit(self) -> bool:
        """Decide every row and save the result. Return False, so that the dialog stays open to show the summary."""
        if self.table is not None and (path := self._ask_for_path()) is not None:
            check_replaceable(path, "decisions", self._scenario, self.table.table_spec.path)
            decider = self._decider(self.table)
            wait_for(self, "Deciding…", partial(decider.write, path))
            self.problem.clear()
            self._show_summary(f"Saved {path.name}. ", decider)
        return False
