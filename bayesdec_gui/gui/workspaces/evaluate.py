"""The Evaluate workspace, which shows how well the rule performs."""

from collections.abc import Callable
from dataclasses import replace

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import evaluator_of
from bayesdec_gui.catalogue.plots import CURVES, plots_for
from bayesdec_gui.display.document import Block
from bayesdec_gui.gui.state.controller import Controller
from bayesdec_gui.gui.workspaces.base import PairedWorkspace, TrialSwitch
from bayesdec_gui.gui.workspaces.check_controls import CheckControls
from bayesdec_gui.gui.workspaces.figure_controls import Choice
from bayesdec_gui.model.data_spec import TableSpec
from bayesdec_gui.topics.evaluate.text.details import evaluation_blocks


def _blocks(analysis: Analysis) -> list[Block]:
    """Return the rule's own figures, or else its comparison and its backtest."""
    if analysis.checks.source is None:
        return evaluation_blocks(analysis)
    from bayesdec_gui.topics.backtest.text import backtest_blocks
    from bayesdec_gui.topics.compare.text import comparison_blocks

    compared = comparison_blocks(analysis) if analysis.checks.rivals else []
    return [*compared, *(backtest_blocks(analysis) if analysis.checks.is_backtest else [])]


class Evaluate(PairedWorkspace):
    """Shows two performance curves side by side above the metrics, with choices of what to hold the rule against."""

    def __init__(self, controller: Controller, choose_file: Callable[[str], TableSpec | None]) -> None:
        super().__init__(controller, "curves", "Evaluation")
        self._positive, self._trial_switch = Choice("Positive", "The positive class"), TrialSwitch(controller)
        self._positive.chooser.setMaximumWidth(130)
        self._positive.chooser.activated.connect(self._choose_positive)
        self._checks = CheckControls(controller, choose_file)
        self._lay_out([self._checks], [*self._pair, self._positive], [self._trial_switch])

    def _available_plots(self) -> list[str]:
        analysis = self.controller.analysis
        if analysis.checks.source is None:
            return plots_for(analysis, CURVES)
        from bayesdec_gui.catalogue.check_plots import CHECKS

        return plots_for(analysis, CHECKS)

    def show_results(self) -> None:
        analysis = self.controller.analysis
        evaluator, classes = evaluator_of(analysis), analysis.scenario.classes
        positive = evaluator.positive if evaluator else None
        self._positive.offer(() if positive is None else classes, classes[positive or 0])
        self._checks.refresh()
        self._trial_switch.setVisible(evaluator is not None and evaluator.has_curves and analysis.checks.source is None)
        self._trial_switch.setChecked(analysis.scenario.trial_threshold is not None)
        self._show_plots_and_text(self.figure, _blocks)

    def _choose_positive(self, position: int) -> None:
        scenario = self.controller.scenario
        self.controller.apply("Choose the positive class", replace(scenario, positive=scenario.classes[position]))
