"""The Learn workspace, which compares the maximum-likelihood, MAP and posterior predictive estimates."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QPushButton

from bayesdec_gui.charts.catalogue import PLOTS
from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.charts.learning.catalogue import lesson_plots
from bayesdec_gui.core.learn.compare_estimates import Candidate, EstimateComparison, compare_estimates
from bayesdec_gui.core.model.data_spec import TableSpec
from bayesdec_gui.core.model.learning_setup import Estimator
from bayesdec_gui.core.util.deferred import Pending, Unavailable
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.widgets.controls import row, tip
from bayesdec_gui.gui.workspaces.base import PairedWorkspace
from bayesdec_gui.gui.workspaces.figure_controls import Choice
from bayesdec_gui.gui.workspaces.learn.cases import CaseControls
from bayesdec_gui.gui.workspaces.learn.prior import PriorControls
from bayesdec_gui.text.learning import ESTIMATES, MEANINGS, convergence_warning, learning_blocks


class Learn(PairedWorkspace):
    """Shows the cases and the prior, two plots, the three estimates, and a button to use each in the scenario."""

    def __init__(self, controller: Controller, choose_file: Callable[[str], TableSpec | None]) -> None:
        super().__init__(controller, "lessons", "What is learnt")
        self.prior, self._subject = PriorControls(controller), Choice("of", "Parameter to plot")
        self._subject.chooser.activated.connect(self.refresh)
        self._subject.chooser.setMaximumWidth(170)
        self._buttons = {estimator: QPushButton(f"Use {name}") for estimator, name in ESTIMATES.items()}
        for estimator, button in self._buttons.items():
            button.clicked.connect(partial(self._use_estimate, estimator))
        controls = row(CaseControls(controller, choose_file), self.prior, spacing=18)
        controls.setStretch(0, 3)
        controls.setStretch(1, 5)
        self._lay_out([self._notes, controls], [*self._pair, self._subject], list(self._buttons.values()))

    def _available_plots(self) -> list[str]:
        return lesson_plots(self.controller.analysis)

    @property
    def figure(self) -> Figure:
        figure, analysis = super().figure, self.controller.analysis
        names = max((PLOTS[name].subjects(analysis) for name in figure.plots), key=len, default=())
        return replace(figure, subject=self._subject.chosen_or_first(names))

    def show_results(self) -> None:
        analysis = self.controller.analysis
        self._show_notes(analysis.scenario.learning is not None)
        self._show_plots_and_text(self.figure, learning_blocks)
        comparison = compare_estimates(analysis)
        for estimator, button in self._buttons.items():
            reason = comparison.reason if isinstance(comparison, Unavailable) else _why_unusable(comparison, estimator)
            button.setEnabled(not reason)
            button.setToolTip(tip(reason or f"{MEANINGS[estimator]} This puts it into the tables."))

    def _use_estimate(self, estimator: Estimator) -> None:
        """Put an estimate into the scenario's tables as one undoable change, if it is ready."""
        comparison = compare_estimates(self.controller.analysis)
        if isinstance(comparison, Unavailable):
            return
        candidate = comparison.candidate(estimator)
        if isinstance(candidate, Candidate):
            self.controller.apply(f"Use the {ESTIMATES[estimator]} estimate", candidate.scenario)


def _why_unusable(comparison: EstimateComparison, estimator: Estimator) -> str:
    """Return why an estimate cannot be put into the tables now, or "" if it can."""
    if estimator == "predictive" and not comparison.is_exact and (warnings := convergence_warning(comparison)):
        return warnings[0]
    candidate = comparison.candidate(estimator)
    if isinstance(candidate, Pending):
        return candidate.message
    return candidate.reason if isinstance(candidate, Unavailable) else ""
