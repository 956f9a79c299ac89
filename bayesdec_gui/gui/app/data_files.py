"""The window's jobs with data: import, refit, find again, and decide. The table reader loads on first use."""

import filecmp
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from bayesdec_gui.core.data.dataset import Dataset
from bayesdec_gui.core.model.data_spec import TableSpec
from bayesdec_gui.core.model.scenario import Scenario
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.deferred import Unavailable
from bayesdec_gui.core.util.progress import Cancelled
from bayesdec_gui.gui.app.documents import Documents
from bayesdec_gui.gui.panels.dialogs.paths import complain, path_to_save
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.io.data import TABLE_SUFFIXES, deferred_rows

_KINDS = f"Data tables ({' '.join(f'*{suffix}' for suffix in TABLE_SUFFIXES)});;All files (*)"


class DataFiles:
    def __init__(self, controller: Controller, documents: Documents, window: QWidget) -> None:
        self._controller, self._documents, self._window = controller, documents, window

    def choose(self, title: str) -> TableSpec | None:
        self._documents.finish_typing()
        data_spec = self._controller.scenario.data
        folder = (
            Path(data_spec.path).parent
            if data_spec and data_spec.path and isinstance(self._controller.analysis.rows, Dataset)
            else self._documents.folder
        )
        name = QFileDialog.getOpenFileName(self._window, title, str(folder), _KINDS)[0]
        return TableSpec(path=name) if name else None

    def _pasted(self) -> TableSpec | None:
        self._documents.finish_typing()
        if (text := QGuiApplication.clipboard().text()).strip():
            return TableSpec(text=text)
        complain(self._window, ScenarioError("The clipboard holds no text. Copy some rows of a spreadsheet first."))
        return None

    def import_file(self) -> None:
        self.import_from(self.choose("Import data"))

    def import_clipboard(self) -> None:
        self.import_from(self._pasted())

    def import_from(self, table_spec: TableSpec | None, earlier: Scenario | None = None) -> None:
        from bayesdec_gui.gui.panels.dialogs.importing import ImportDialog

        if table_spec is not None:
            ImportDialog(table_spec, earlier, self._refit if earlier else self._start, self._window).open()

    def _start(self, scenario: Scenario) -> bool:
        title = Path(scenario.data.path).stem if scenario.data else ""
        return self._documents.start(replace(scenario, title=title), unsaved=True)

    def refit(self) -> None:
        self._documents.finish_typing()
        if (data_spec := self._controller.scenario.data) is not None:
            self.import_from(data_spec.table_spec, self._controller.scenario)

    def _refit(self, scenario: Scenario) -> bool:
        from bayesdec_gui.core.fitting.refitting import refitted

        scenario = refitted(self._controller.scenario, scenario)
        self._controller.forget_rows()
        self._controller.apply("Refit", scenario)
        return True

    def find(self) -> None:
        """Point the rule, unchanged, at another file: the same data moved, or new cases to test it on."""
        scenario = self._controller.scenario
        if scenario.data is not None and (table_spec := self.choose("Find the data")) is not None:
            path, old = Path(table_spec.path).resolve(), Path(scenario.data.path)
            is_another = old.is_file() and path.is_file() and not filecmp.cmp(old, path)
            moved = replace(scenario, data=scenario.data.moved_to(str(path), is_another))
            with suppress(Cancelled):
                rows = wait_for(self._window, "Reading the data…", deferred_rows(moved).get)
                if isinstance(rows, Unavailable):
                    complain(self._window, ScenarioError(rows.reason))
                else:
                    self._controller.forget_rows()
                    self._controller.apply("Use another data file", moved)

    def detach(self) -> None:
        self._controller.apply("Detach the data", replace(self._controller.scenario, data=None))

    def decide_file(self) -> None:
        self._decide(self.choose("Decide new cases"))

    def decide_clipboard(self) -> None:
        self._decide(self._pasted())

    def _decide(self, table_spec: TableSpec | None) -> None:
        from bayesdec_gui.gui.panels.dialogs.deciding import DecideDialog

        if table_spec is not None:
            beside = Path(table_spec.path) if table_spec.path else self._documents.folder / "cases"
            suggestion = beside.with_name(f"{beside.stem} decided.csv")
            ask_where = partial(path_to_save, self._window, "Save the decisions", suggestion, {"csv": "CSV table"})
            DecideDialog(self._controller.scenario, table_spec, ask_where, self._window).open()
