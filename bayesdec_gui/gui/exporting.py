"""The window's exports. Each waits for the results that it shows."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QWidget

from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.core.analysis import Analysis
from bayesdec_gui.core.checks import ScenarioError
from bayesdec_gui.core.portable import clauses
from bayesdec_gui.core.progress import Cancelled
from bayesdec_gui.files import exports
from bayesdec_gui.files.paper import Paper
from bayesdec_gui.files.report import everything_in_a_report
from bayesdec_gui.files.rule import rule_file
from bayesdec_gui.gui.controller import Controller
from bayesdec_gui.gui.dialogs.figure import FigureDialog
from bayesdec_gui.gui.dialogs.paths import complain
from bayesdec_gui.gui.dialogs.waiting import wait_for, worked_out
from bayesdec_gui.gui.documents import Documents
from bayesdec_gui.gui.panes.printing import copy_picture
from bayesdec_gui.gui.widgets import confirm
from bayesdec_gui.words.formats import sentence


class Exports:
    def __init__(
        self, controller: Controller, documents: Documents, figure: Callable[[], Figure], window: QWidget
    ) -> None:
        self._controller, self._documents, self._figure, self._window = controller, documents, figure, window

    def _ready(self, ask: Callable[[Analysis], object]) -> Analysis:
        return worked_out(self._window, self._controller.analysis, ask)

    def figure(self) -> None:
        self._documents.finish_typing()
        with suppress(Cancelled):
            analysis = self._ready(exports.everything_in(figure := self._figure()))
            FigureDialog(analysis, figure, self._documents.export, self._window).open()

    def copy_figure(self) -> None:
        self._documents.finish_typing()
        with suppress(Cancelled):
            figure = self._figure()
            copy_picture(self._ready(exports.everything_in(figure)), figure, Paper.suiting(figure))
            confirm("Copied the figure", self._window)

    def results(self) -> None:
        self._documents.export(
            exports.RESULTS, lambda kind: exports.numbers(self._ready(exports.everything_in(None, kind)), None, kind)
        )

    def report(self) -> None:
        from bayesdec_gui.gui.report import report  # loads on first use

        self._documents.export(exports.REPORTS, lambda kind: report(self._ready(everything_in_a_report), kind))

    def rule(self) -> None:
        self._documents.finish_typing()
        scenario = self._controller.scenario
        try:
            rule = wait_for(self._window, "Listing the rule…", lambda _: clauses(scenario))
        except ScenarioError as error:
            complain(self._window, ScenarioError(sentence(str(error))))
        except Cancelled:
            pass
        else:
            self._documents.export(exports.RULES, partial(rule_file, scenario, rule))
