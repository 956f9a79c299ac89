"""Runs the commands of the Export menu."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QWidget

from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.progress import Cancelled
from bayesdec_gui.gui.app.documents import Documents
from bayesdec_gui.gui.panels.dialogs.prompts import show_error
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for, wait_for_results
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import show_confirmation
from bayesdec_gui.io.paper import Paper
from bayesdec_gui.text.formats import as_sentence


class Exports:
    """Exports a window's figure, results, report or rule, after waiting for any slow results that these need."""

    def __init__(
        self, controller: Controller, documents: Documents, figure: Callable[[], Figure], window: QWidget
    ) -> None:
        self._controller, self._documents, self._current_figure, self._window = controller, documents, figure, window

    def _wait_for_results(self, reader: Callable[[Analysis], object]) -> Analysis:
        return wait_for_results(self._window, self._controller.analysis, reader)

    def figure(self) -> None:
        """Open the dialog that exports the current figure."""
        from bayesdec_gui.gui.panels.dialogs.figure import FigureDialog
        from bayesdec_gui.io import exports

        self._documents.finish_typing()
        with suppress(Cancelled):
            figure = self._current_figure()
            analysis = self._wait_for_results(exports.result_requester(figure))
            FigureDialog(analysis, figure, self._documents.export, self._window).open()

    def copy_figure(self) -> None:
        """Copy the current figure to the clipboard as a picture."""
        from bayesdec_gui.gui.plotting.printing import copy_figure_to_clipboard
        from bayesdec_gui.io import exports

        self._documents.finish_typing()
        with suppress(Cancelled):
            figure = self._current_figure()
            copy_figure_to_clipboard(
                self._wait_for_results(exports.result_requester(figure)), figure, Paper.default_for(figure)
            )
            show_confirmation("Copied the figure", self._window)

    def results(self) -> None:
        """Ask for a file name, and write the numerical results there."""
        from bayesdec_gui.io import exports, formats

        def content(kind: str) -> bytes:
            return exports.export_numbers(self._wait_for_results(exports.result_requester(None, kind)), None, kind)

        self._documents.export(formats.RESULTS, content)

    def report(self) -> None:
        """Ask for a file name, and write the report there."""
        from bayesdec_gui.gui.plotting.report import report  # loads on first use
        from bayesdec_gui.io import formats
        from bayesdec_gui.io.report import request_report_results

        self._documents.export(
            formats.REPORTS, lambda kind: report(self._wait_for_results(request_report_results), kind)
        )

    def rule(self) -> None:
        """Ask for a file name, and write the decision rule there as code; or say why it cannot be written so."""
        from bayesdec_gui.core.decision.rule_clauses import clauses
        from bayesdec_gui.io import formats
        from bayesdec_gui.io.rule import rule_file

        self._documents.finish_typing()
        scenario = self._controller.scenario
        try:
            rule = wait_for(self._window, "Listing the rule…", lambda _: clauses(scenario))
        except ScenarioError as error:
            show_error(self._window, ScenarioError(as_sentence(str(error))))
        except Cancelled:
            pass
        else:
            self._documents.export(formats.RULES, partial(rule_file, scenario, rule))
