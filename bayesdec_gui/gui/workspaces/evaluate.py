"""The Evaluate workspace, which shows how well the rule performs."""

from dataclasses import replace

from bayesdec_gui.charts.catalogue import CURVES, plots_for
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.workspaces.base import PairedWorkspace, TrialSwitch
from bayesdec_gui.gui.workspaces.figure_controls import Choice
from bayesdec_gui.text.evaluation import evaluation_blocks


class Evaluate(PairedWorkspace):
    """Shows two performance curves side by side above the metrics, with a choice of the positive class."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "curves", "Evaluation")
        self._positive, self._trial_switch = Choice("Positive", "The positive class"), TrialSwitch(controller)
        self._positive.chooser.setMaximumWidth(130)
        self._positive.chooser.activated.connect(self._choose_positive)
        self._lay_out([], [*self._pair, self._positive], [self._trial_switch])

    def _available_plots(self) -> list[str]:
        return plots_for(self.controller.analysis, CURVES)

    def show_results(self) -> None:
        analysis = self.controller.analysis
        evaluator, classes = analysis.evaluator, analysis.scenario.classes
        positive = evaluator.positive if evaluator else None
        self._positive.offer(() if positive is None else classes, classes[positive or 0])
        self._trial_switch.setVisible(evaluator is not None and evaluator.has_curves)
        self._trial_switch.setChecked(analysis.scenario.trial_threshold is not None)
        self._show_plots_and_text(self.figure, evaluation_blocks)

    def _choose_positive(self, position: int) -> None:
        scenario = self.controller.scenario
        self.controller.apply("Choose the positive class", replace(scenario, positive=scenario.classes[position]))
