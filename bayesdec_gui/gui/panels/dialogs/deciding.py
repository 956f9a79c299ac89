"""Holds the dialog that applies the decision rule to a table of new cases."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from bayesdec_gui.core.model.data_spec import TableSpec
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.gui.panels.dialogs.table import PREVIEW_ROWS, TableDialog
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for
from bayesdec_gui.gui.widgets.controls import label
from bayesdec_gui.io.atomic import write_atomically
from bayesdec_gui.io.data import check_not_an_input
from bayesdec_gui.io.readers.deciding import Decider, wanted_names, with_scenario_missing_codes
from bayesdec_gui.io.readers.table import ROW, Table
from bayesdec_gui.text.data import source_name
from bayesdec_gui.text.formats import probability


class DecideDialog(TableDialog):
    """Previews the decisions for a table's first rows, and saves those for every row as CSV.

    `ask_for_path` asks where to save, and returns None if the user cancels.
    """

    def __init__(
        self, scenario: Scenario, table_spec: TableSpec, ask_for_path: Callable[[], Path | None], parent: QWidget
    ) -> None:
        super().__init__(
            f"Decide {source_name(table_spec)}",
            with_scenario_missing_codes(scenario, table_spec),
            wanted_names(scenario),
            parent,
        )
        self._scenario, self._ask_for_path, self._summary = scenario, ask_for_path, label(wrap=True)
        self._summary.setAccessibleName("Summary of the decisions")
        self.form.addRow(self._summary)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setText("Save every row…")
        self.buttons.button(QDialogButtonBox.StandardButton.Cancel).setText("Close")

    def show_table(self, table: Table) -> None:
        self._summary.clear()
        decider, head = Decider(self._scenario, table), table.head.head(PREVIEW_ROWS)
        given_count = len(table.names)
        # A decided row holds the given cells, the posteriors and risks, and the action. The preview has the action
        # first, where it is seen without scrolling.
        rows = []
        for *cells, action in decider.with_decisions(head).rows():
            numbers = ["" if value is None else probability(value, 4) for value in cells[given_count:]]
            rows.append((action, *cells[:given_count], *numbers))
        self.fill_preview([decider.added[-1], *table.names, *decider.added[:-1]], head[ROW].to_list(), rows)
        opening = "A preview of the first rows. " if len(table.head) > len(head) else ""
        self._summary.setText(opening + " ".join(decider.summary()))

    def submit(self) -> bool:
        """Decide every row and save the result. Return False, so that the dialog stays open to show the summary."""
        if self.table is not None and (path := self._ask_for_path()) is not None:
            check_not_an_input(path, self._scenario, self.table.table_spec.path)
            decider = Decider(self._scenario, self.table)
            wait_for(self, "Deciding…", lambda progress: write_atomically(path, decider.csv(progress)))
            self.problem.clear()
            self._summary.setText(" ".join([f"Saved {path.name}.", *decider.summary()]))
        return False
