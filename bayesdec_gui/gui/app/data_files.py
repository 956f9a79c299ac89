"""Runs the window's commands on data tables. The table reader is slow to import, so it loads on first use."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from bayesdec_gui.data.dataset import Dataset
from bayesdec_gui.display.cures import without_options
from bayesdec_gui.files.readers.formats import TABLE_SUFFIXES
from bayesdec_gui.gui.app.documents import Documents
from bayesdec_gui.gui.panels.data_section import DataCommands
from bayesdec_gui.gui.panels.dialogs.prompts import path_to_save, show_error
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for, wait_for_rule
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.model.scenario import Scenario, table_of_rule
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.progress import Cancelled, Progress

if TYPE_CHECKING:
    from bayesdec_gui.files.sources import TableSource

_FILE_FILTERS = f"Data tables ({' '.join(f'*{suffix}' for suffix in TABLE_SUFFIXES)});;All files (*)"


class DataFiles:
    """Imports data, refits to it, finds or detaches the data file, and decides new cases, for one window."""

    def __init__(self, controller: Controller, documents: Documents, window: QWidget) -> None:
        self._controller, self._documents, self._window = controller, documents, window

    @property
    def commands(self) -> DataCommands:
        """The commands that the data section offers."""
        return DataCommands(self.refit, self.refit_here, self.change_model, self.count_priors, self.find, self.detach)

    def choose(self, title: str) -> TableSpec | None:
        """Ask for a data file in a dialog with this title, and return None if the user cancels."""
        self._documents.finish_typing()
        data_spec = self._controller.scenario.data
        folder = self._documents.folder
        if data_spec and data_spec.path and isinstance(self._controller.analysis.rows, Dataset):
            folder = Path(data_spec.path).parent
        name = QFileDialog.getOpenFileName(self._window, title, str(folder), _FILE_FILTERS)[0]
        return TableSpec(path=name) if name else None

    def _clipboard_table(self) -> TableSpec | None:
        """Return the clipboard's text as a table, or tell the user that there is none and return None."""
        self._documents.finish_typing()
        if (text := QGuiApplication.clipboard().text()).strip():
            return TableSpec(text=text)
        show_error(self._window, ScenarioError("The clipboard holds no text. Copy some rows of a spreadsheet first."))
        return None

    def import_file(self) -> None:
        """Ask for a data file, and open the import dialog on it."""
        self.import_from(self.choose("Import data"))

    def import_clipboard(self) -> None:
        """Open the import dialog on the rows in the clipboard."""
        self.import_from(self._clipboard_table())

    def adapt(self) -> None:
        """Ask for a file of unlabelled cases, and offer the priors that make them likeliest."""
        from bayesdec_gui.files.adapting import adapted_to_file
        from bayesdec_gui.gui.panels.dialogs.adapting import AdaptDialog

        if (table_spec := self.choose("Estimate the prevalence from unlabelled cases")) is None:
            return
        try:
            work = partial(adapted_to_file, self._controller.scenario, table_spec)
            AdaptDialog(
                self._controller, wait_for(self._window, "Estimating the prevalence…", work), self._window
            ).open()
        except ScenarioError as error:
            show_error(self._window, ScenarioError(without_options(str(error))))
        except Cancelled:
            pass

    def import_from(self, table_spec: TableSpec | None, earlier: Scenario | None = None) -> None:
        """Open the import dialog on a table, or do nothing if `table_spec` is None.

        With an `earlier` scenario, the result refits the current scenario instead of starting a new one.
        """
        from bayesdec_gui.gui.panels.dialogs.importing import ImportDialog

        if table_spec is not None:
            adopt = self._adopt_refit if earlier else self._adopt_import
            ImportDialog(table_spec, earlier, adopt, self._window).open()

    def _adopt_import(self, scenario: Scenario) -> bool:
        """Start a new scenario, titled after its data file, and return False if the user declines."""
        title = Path(scenario.data.path).stem if scenario.data else ""
        return self._documents.start(replace(scenario, title=title), unsaved=True)

    def refit(self) -> None:
        """Ask for a file of new labelled cases, and offer the same rule made again on those."""
        from bayesdec_gui.gui.panels.dialogs.labelled_cases import choose_labelled_cases

        if table_of_rule(self._controller.scenario) is None:
            show_error(self._window, ScenarioError("This scenario was not made from data. Import some first."))
        elif (table_spec := self.choose("Refit to new data")) is not None:
            choose_labelled_cases("Refit", table_spec, self._controller.analysis, self._refit_to, self._window)

    def refit_here(self) -> None:
        """Offer the same rule made again on what its data file holds now."""
        from bayesdec_gui.files.sources import TableSource

        self._refit_to(TableSource())

    def _refit_to(self, source: "TableSource") -> bool:
        from bayesdec_gui.files.refitting import refitted

        return self._offer(lambda scenario, progress: refitted(scenario, source, None, progress))

    def _offer(self, refit: Callable[[Scenario, Progress], Scenario]) -> bool:
        """Show what a refit would change, for the user to adopt; or say why it is refused, and return False."""
        from bayesdec_gui.gui.panels.dialogs.refitting import offer_refit

        self._documents.finish_typing()
        return self._attempt(partial(offer_refit, self._controller, refit, self._window))

    def change_model(self) -> None:
        """Open the import dialog on the scenario's own data, with the choices of the last fit."""
        self._documents.finish_typing()
        if (data_spec := self._controller.scenario.data) is not None:
            self.import_from(data_spec.table_spec, self._controller.scenario)

    def _adopt_refit(self, fit: Scenario) -> bool:
        """Merge a new fit into the current scenario as one undoable change, and return whether the dialog may close."""
        from bayesdec_gui.files.refitting import has_new_rows, solved_on_its_rows
        from bayesdec_gui.fitting.refitting import with_new_fit

        scenario = with_new_fit(self._controller.scenario, fit)
        if has_new_rows(self._controller.analysis, scenario):
            return self._offer(lambda _, progress: solved_on_its_rows(scenario, progress))
        self._controller.forget_rows()
        self._controller.apply("Refit", scenario)
        return True

    def count_priors(self) -> None:
        """Take the mix of the data's classes as the priors, which from then on follow new data."""
        from bayesdec_gui.fitting.refitting import with_counted_priors

        self._documents.finish_typing()
        if (data := self._controller.analysis.data) is not None:
            self._controller.apply("Count the prevalence", with_counted_priors(self._controller.scenario, data))

    def find(self) -> None:
        """Ask where the data file has gone, and keep the rule as it is."""
        from bayesdec_gui.gui.panels.dialogs.labelled_cases import choose_labelled_cases

        if self._controller.scenario.data is not None and (table_spec := self.choose("Find the data")) is not None:
            path = str(Path(table_spec.path).resolve())
            table_spec = self._controller.scenario.data.moved_to(path).table_spec
            choose_labelled_cases("Find the data", table_spec, self._controller.analysis, self._use_data, self._window)

    def _use_data(self, source: "TableSource") -> bool:
        from bayesdec_gui.files.rule_store import with_other_rows

        change = partial(with_other_rows, data_spec=source.as_data_of(self._controller.scenario))
        return self._change("Find the data", "Reading the data…", change)

    def detach(self) -> None:
        """Remove the data from the scenario, and keep its rule."""
        from bayesdec_gui.files.rule_store import detached

        self._change("Detach the data", "Solving the rule…", detached)

    def _change(self, name: str, activity: str, change: Callable[..., Scenario]) -> bool:
        """Apply a slow change to the scenario as one undoable step, or say why it is refused and return False."""
        self._documents.finish_typing()
        scenario = self._controller.scenario
        work = partial(wait_for, self._window, activity, lambda progress: change(scenario, progress=progress))
        return self._attempt(lambda: self._controller.apply(name, work()))

    def _attempt(self, command: Callable[[], None]) -> bool:
        """Run a command that can be refused or cancelled, and return whether it went through."""
        try:
            command()
        except ScenarioError as error:
            show_error(self._window, ScenarioError(without_options(str(error))))
        except Cancelled:
            pass
        else:
            return True
        return False

    def decide_file(self) -> None:
        """Ask for a file of new cases, and open the dialog that decides them."""
        self._decide(self.choose("Decide new cases"))

    def decide_clipboard(self) -> None:
        """Open the dialog that decides new cases on the rows in the clipboard."""
        self._decide(self._clipboard_table())

    def _decide(self, table_spec: TableSpec | None) -> None:
        from bayesdec_gui.gui.panels.dialogs.deciding import DecideDialog

        scenario = self._controller.scenario
        if table_spec is not None and (rule := wait_for_rule(self._window, scenario)) is not None:
            source = Path(table_spec.path) if table_spec.path else self._documents.folder / "cases"
            suggestion = source.with_name(f"{source.stem} decided.csv")
            ask_for_path = partial(path_to_save, self._window, "Save the decisions", suggestion, {"csv": "CSV table"})
            DecideDialog(scenario, rule, table_spec, ask_for_path, self._window).open()
