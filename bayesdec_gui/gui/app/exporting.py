"""Runs the commands of the Export menu. Each imports its own writer, which keeps the window's start quick."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QWidget

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.display.document import Grid
from bayesdec_gui.display.formats import as_sentence
from bayesdec_gui.files.data import analysis_with_data
from bayesdec_gui.files.paper import Paper
from bayesdec_gui.gui.app.documents import Documents
from bayesdec_gui.gui.panels.dialogs.prompts import show_error
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for, wait_for_results, wait_for_rule
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import show_confirmation
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Pending
from bayesdec_gui.util.progress import Cancelled


class Exports:
    """Exports a window's figure, results, report or rule, after waiting for any slow results that these need.

    `Documents.export` asks for the file's name and writes it. It also commits a half-typed cell, and handles a cancel.
    """

    def __init__(
        self, controller: Controller, documents: Documents, figure: Callable[[], Figure], window: QWidget
    ) -> None:
        self._controller, self._documents, self._current_figure, self._window = controller, documents, figure, window

    def _wait_for_results(self, request_results: Callable[[Analysis], object]) -> Analysis:
        """Return the analysis once every slow result that `request_results` asks it for is ready.

        A progress dialog shows meanwhile. Raises Cancelled if the user cancels it.
        """
        return wait_for_results(self._window, self._controller.analysis, request_results)

    def figure(self) -> None:
        """Open the dialog that exports the current figure."""
        from bayesdec_gui.catalogue.page import section_figures
        from bayesdec_gui.files import exports
        from bayesdec_gui.gui.panels.dialogs.figure import FigureDialog

        self._documents.finish_typing()
        with suppress(Cancelled):
            figure = self._current_figure()
            request = exports.result_requester(figure)
            analysis = self._wait_for_results(lambda each: (request(each), section_figures(each)))
            FigureDialog(analysis, figure, self._documents.export, self._window).open()

    def copy_figure(self) -> None:
        """Copy the current figure to the clipboard as a picture."""
        from bayesdec_gui.files import exports
        from bayesdec_gui.gui.plotting.printing import copy_figure_to_clipboard

        self._documents.finish_typing()
        with suppress(Cancelled):
            figure = self._current_figure()
            copy_figure_to_clipboard(
                self._wait_for_results(exports.result_requester(figure)), figure, Paper.default_for(figure)
            )
            show_confirmation("Copied the figure", self._window)

    def results(self) -> None:
        """Ask for a file name, and write the numerical results there."""
        from bayesdec_gui.files import exports, formats

        def content(extension: str) -> bytes:
            analysis = self._wait_for_results(exports.result_requester(figure=None, kind=extension))
            return exports.export_numbers(analysis, figure=None, kind=extension)

        self._documents.export(formats.RESULTS, content)

    def table(self, table: Grid) -> None:
        """Ask for a file name, and write one table there."""
        from bayesdec_gui.files import formats
        from bayesdec_gui.files.table_files import table_content

        self._documents.export(formats.TABLES, lambda kind: table_content(table, kind), f" {table.name}")

    def report(self) -> None:
        """Open the dialog that asks for a report's sections, and writes it."""
        from bayesdec_gui.gui.panels.dialogs.report import ReportDialog

        self._documents.finish_typing()
        with suppress(Cancelled):
            analysis = self._controller.analysis
            if isinstance(analysis.rows, Pending):  # or the sections that need the rows would not be offered
                read = partial(analysis_with_data, analysis.scenario, checks=analysis.checks)
                analysis = wait_for(self._window, "Reading the data…", read)
            solved = wait_for_results(self._window, analysis, lambda _: None)
            ReportDialog(solved, partial(self._documents.export, suffix=" report"), self._window).open()

    def plan(self) -> None:
        """Ask for a file name, and write the best plan of tests there as code."""
        from bayesdec_gui.files.code.plan import PLAN_FORMATS, plan_content
        from bayesdec_gui.topics.plans.tree import strategy_results

        self._documents.export(PLAN_FORMATS, lambda kind: plan_content(self._wait_for_results(strategy_results), kind))

    def rule(self) -> None:
        """Open the dialog that exports the decision rule as code, or say why its limits cannot be met."""
        from bayesdec_gui.gui.panels.dialogs.rule import RuleDialog

        self._documents.finish_typing()
        if (rule := wait_for_rule(self._window, self._controller.scenario)) is not None:
            RuleDialog(self._controller.scenario, rule, self._documents.export, self._window).open()

    def exercises(self) -> None:
        """Open the dialog that writes exercises, or say why this scenario gives none."""
        from bayesdec_gui.gui.panels.dialogs.exercises import ExercisesDialog

        self._documents.finish_typing()
        try:
            ExercisesDialog(self._controller.scenario, self._documents.export_files, self._window).open()
        except ScenarioError as error:
            show_error(self._window, ScenarioError(as_sentence(str(error))))

    def handout(self) -> None:
        """Open the dialog that writes a handout."""
        from bayesdec_gui.gui.panels.dialogs.handout import HandoutDialog

        self._documents.finish_typing()
        with suppress(Cancelled):
            analysis = self._wait_for_results(lambda _: None)
            save = partial(self._documents.export, suffix=" handout")
            HandoutDialog(analysis, self._current_figure(), save, self._window).open()
