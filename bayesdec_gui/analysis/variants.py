"""Assesses many variants of one rule, for sweeps and minimax."""

from dataclasses import dataclass, replace
from typing import Self

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import has_quick_headline
from bayesdec_gui.editing.edits.names import with_losses_held
from bayesdec_gui.evaluation.cases import Cases, DataCases, ModelCases
from bayesdec_gui.evaluation.evaluate import Accuracy, evaluate
from bayesdec_gui.evaluation.performance.result import Basis, Performance
from bayesdec_gui.model.rule_options import ConfidenceRule
from bayesdec_gui.model.scenario import Scenario
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.deferred import Cache
from bayesdec_gui.util.progress import Progress, staying_at


@dataclass(frozen=True, eq=False)
class VariantEvaluator:
    """Assesses variants of a rule on the same cases as its overall figures, quickly enough to repeat."""

    rule: Rule
    """The present rule."""
    cases: Cases | None
    sampled: bool
    """Whether fast figures come from random draws, and so are approximate."""

    @classmethod
    def of(cls, analysis: Analysis) -> Self:
        """Return the evaluator for variants of an analysis's rule."""
        rule, cases = analysis.rule, analysis.cases.headline
        sampled = isinstance(cases, ModelCases) and not has_quick_headline(analysis) and cases.are_sampled(rule)
        return cls(rule, cases, sampled)

    @property
    def basis(self) -> Basis:
        """The kind of cases that the figures are on. There must be some."""
        assert self.cases is not None
        return self.cases.basis

    def assess(
        self, rule: Rule, progress: Progress, accuracy: Accuracy = "fast", losses: Losses | None = None
    ) -> Performance:
        """Return a rule's performance at `losses` or else its own. Raises ScenarioError if there are no cases to count.

        `progress` is called only so that the work can be cancelled. The caller knows how much of its search is done.
        """
        progress(0.0)
        return evaluate(rule, self._cases_for(rule), losses, accuracy, staying_at(progress, 0))

    def _cases_for(self, rule: Rule) -> Cases:
        if (cases := self.cases) is None:
            raise ScenarioError("there are no cases to count")
        if isinstance(cases, DataCases) and not cases.data.covers(rule.model.priors):
            raise ScenarioError("a class with a prior above 0 has no cases in the data")
        return cases if rule.model.features == self.rule.model.features else replace(cases, cache=Cache())


def by_risk_alone(scenario: Scenario) -> Scenario:
    """Return the scenario without a confidence rule, limits or fixed cuts, so that it seeks only the least risk.

    Minimax and the value of information assume such a rule. Under any other, evidence could seem to do harm. Both also
    try other priors at the same losses, so losses that follow the priors are held where they are.
    """
    reject = None if isinstance(scenario.reject, ConfidenceRule) else scenario.reject
    return with_losses_held(replace(scenario, reject=reject, limits=(), fixed_cuts=None))


def for_one_case(scenario: Scenario) -> Scenario:
    """Return the scenario for the case at hand, whose own values are known and so are constants."""
    if not scenario.per_case:
        return scenario
    return replace(scenario, constants={**scenario.constants, **scenario.per_case}, per_case={})
