"""The overall figures of many variants of one scenario, each by a method that is quick enough to repeat."""

from dataclasses import replace

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.decision.policy import Policy
from bayesdec_gui.core.model.scenario import ConfidenceRule, Scenario
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.checks import ScenarioError
from bayesdec_gui.core.util.progress import Progress


class VariantEvaluator:
    """Under the model if there is one, as in the answer, and otherwise on the data."""

    def __init__(self, analysis: Analysis) -> None:
        self._modelled, self._last = analysis.is_modelled, analysis
        self._last = first = self._analysis(analysis.scenario)
        self.sampled = not first.is_quick and first.evaluator is not None and first.evaluator.sampled
        self.counted = not self._modelled

    def _analysis(self, scenario: Scenario) -> Analysis:
        return Analysis(replace(scenario, data=None) if self._modelled and scenario.data else scenario, self._last)

    def confusion(self, scenario: Scenario, progress: Progress) -> Floats:
        """P(C, α) under the scenario's own best rule. Raises ScenarioError if it has no overall figures."""
        self._last = analysis = self._analysis(scenario)
        if not analysis.has_performance:
            raise ScenarioError("a class with a prior above 0 has no cases in the data")
        if analysis.is_quick or analysis.evaluator is None:
            return analysis.overall.get(progress).confusion
        return analysis.evaluator.priors[:, None] * analysis.evaluator.decided.get(progress).conditional


def risk_under(policy: Policy, confusion: Floats) -> float:
    return float((confusion * policy.real.loss).sum())


def by_risk_alone(scenario: Scenario) -> Scenario:
    """Without a confidence rule or a cap, which do not seek the least risk, so that evidence could seem to do harm."""
    reject = None if isinstance(scenario.reject, ConfidenceRule) else scenario.reject
    return replace(scenario, reject=reject, cap=None)
