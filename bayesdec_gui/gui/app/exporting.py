"""The window's exports. Each waits for the results that it shows."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QWidget

from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.progress import Cancelled
from bayesdec_gui.gui.app.documents import Documents
from bayesdec_gui.gui.panels.dialogs.paths import complain
from bayesdec_gui.gui.panels.dialogs.waiting import wait_for, worked_out
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import confirm
from bayesdec_gui.io.paper import Paper
from bayesdec_gui.text.formats import sentence


class Exports:
    def __init__(
        self, controller: Controller, documents: Documents, figure: Callable[[], Figure], window: QWidget
    ) -> None:
        self._controller, self._documents, self._figure, self._window = controller, documents, figure, window

    def _ready(self, ask: Callable[[Analysis], object]) -> Analysis:
        return worked_out(self._window, self._controller.analysis, ask)

    def figure(self) -> None:
        from bayesdec_gui.gui.panels.dialogs.figure import FigureDialog
        from bayesdec_gui.io import exports

        self._documents.finish_typing()
        with suppress(Cancelled):
            analysis = self._ready(exports.everything_in(figure := self._figure()))
            FigureDialog(analysis, figure, self._documents.export, self._window).open()

    def copy_figure(self) -> None:
        from bayesdec_gui.gui.plotting.printing import copy_picture
        from bayesdec_gui.io import exports

        self._documents.finish_typing()
        with suppress(Cancelled):
            figure = self._figure()
            copy_picture(self._ready(exports.everything_in(figure)), figure, Paper.suiting(figure))
            confirm("Copied the figure", self._window)

    def results(self) -> None:
        from bayesdec_gui.io import exports, formats

        self._documents.export(
            formats.RESULTS, lambda kind: exports.numbers(self._ready(exports.everything_in(None, kind)), None, kind)
        )

    def report(self) -> None:
        from bayesdec_gui.gui.plotting.report import report  # loads on first use
        from bayesdec_gui.io import formats
        from bayesdec_gui.io.report import everything_in_a_report

        self._documents.export(formats.REPORTS, lambda kind: report(self._ready(everything_in_a_report), kind))

    def rule(self) -> None:
        from bayesdec_gui.core.decision.rule_clauses import clauses
        from bayesdec_gui.io import formats
        from bayesdec_gui.io.rule import rule_file

        self._documents.finish_typing()
        scenario = self._controller.scenario
        try:
            rule = wait_for(self._window, "Listing the rule…", lambda _: clauses(scenario))
        except ScenarioError as error:
            complain(self._window, ScenarioError(sentence(str(error))))
        except Cancelled:
            pass
        else:
            self._documents.export(formats.RULES, partial(rule_file, scenario, rule))
