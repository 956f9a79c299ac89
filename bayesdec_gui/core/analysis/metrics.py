"""The figures of an appraisal, gathered once for both the window and the JSON. What is not ready is None."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.decision.rule_1d import Rule1D
from bayesdec_gui.core.evaluation.case_metrics import Forecasts
from bayesdec_gui.core.evaluation.curves import Rates, Roc
from bayesdec_gui.core.evaluation.evaluator import Decided, Evaluator, Unavailable
from bayesdec_gui.core.evaluation.resampling import Interval
from bayesdec_gui.core.evaluation.rule_metrics import OperatingPoint, RuleMetrics, best_constant, risk_of_guessing
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.core.util.deferred import Deferred

Basis = Literal["model", "training data", "other data"]


class Tried(NamedTuple):
    """The user's own threshold."""

    at: float
    rates: Floats
    metrics: Rates
    risk: float
    error: float


@dataclass(frozen=True, eq=False)
class Metrics:
    analysis: Analysis
    evaluator: Evaluator

    @classmethod
    def of(cls, analysis: Analysis) -> "Metrics | None":
        return None if analysis.evaluator is None else cls(analysis, analysis.evaluator)

    @property
    def basis(self) -> Basis:
        """Even a file of another name counts as the rule's own training data until a fresh fit shows otherwise."""
        if (data := self.evaluator.data) is None:
            return "model"
        fitted = self.evaluator.was_fitted and (
            data.data_spec.chose_the_rule or self.analysis.ask(self.evaluator.is_as_fitted) is not False
        )
        return "training data" if fitted else "other data"

    @property
    def prevalence(self) -> float:
        return float(self.evaluator.priors[self.evaluator.positive or 0])

    @cached_property
    def rule_metrics(self) -> RuleMetrics | None:
        return self.analysis.ask(self.analysis.rule_metrics)

    @cached_property
    def held_out(self) -> RuleMetrics | Unavailable | None:
        found, data = self.analysis.ask(self.evaluator.held_out), self.evaluator.data
        if not isinstance(found, Decided) or data is None:
            return None if isinstance(found, Decided) else found
        return self.evaluator.of_problem.now(
            "held-out operation",
            lambda: RuleMetrics(found.conditional, self.evaluator.priors, self.analysis.policy, data.dataset.counts),
        )

    @property
    def impossible(self) -> int:
        """The most rows that the model, or a fit to other rows, rules out."""
        slow: list[Deferred[Any]] = [self.evaluator.decided, self.evaluator.held_out] if self.evaluator.data else []
        found = [each.get() for each in slow if each.ready]
        return max((each.impossible for each in found if isinstance(each, Decided)), default=0)

    @cached_property
    def cut_intervals(self) -> list[Interval] | Unavailable | None:
        return self.analysis.ask(self.evaluator.cut_intervals) if self.evaluator.has_cut_intervals else []

    @cached_property
    def points(self) -> list[OperatingPoint]:
        if self.rule_metrics is None or not self.evaluator.has_curves:
            return []
        return self.rule_metrics.points(self.analysis.odds_cuts, self.evaluator.positive or 0)

    @cached_property
    def roc(self) -> Roc | None:
        return self.analysis.ask(self.evaluator.roc) if self.evaluator.has_curves else None

    @property
    def forecasts(self) -> Forecasts | None:
        return self.analysis.ask(self.evaluator.forecasts)

    @property
    def as_given(self) -> Forecasts | None:
        deferred = self.evaluator.as_given
        return None if deferred is None else self.analysis.ask(deferred)

    def risk_of_guessing(self, guessed: Floats) -> float:
        return risk_of_guessing(guessed, self.evaluator.priors, self.analysis.policy, self.analysis.class_map)

    @property
    def likeliest_risk(self) -> float | None:
        if self.evaluator.data is not None:
            return None if self.forecasts is None else self.risk_of_guessing(self.forecasts.likeliest)
        least, priors = self.analysis.ask(self.analysis.least_error), self.evaluator.priors
        return (
            None if least is None else self.risk_of_guessing(least.confusion / np.where(priors > 0, priors, 1)[:, None])
        )

    @property
    def constant(self) -> tuple[int, float]:
        return best_constant(self.evaluator.priors, self.analysis.policy)

    @property
    def number(self) -> str:
        """What the curves' thresholds are on."""
        return self.analysis.rule.name if isinstance(self.analysis.rule, Rule1D) else "log likelihood ratio"

    @cached_property
    def tried(self) -> Tried | None:
        at, positive = self.analysis.scenario.trial_threshold, self.evaluator.positive or 0
        if at is None or self.roc is None:
            return None
        rates = self.roc.rates_of_trial(at).clip(0, 1)
        table, order = np.column_stack([1 - rates, rates]), [1 - positive, positive]
        error = float(self.evaluator.priors[order] @ [table[0, 1], table[1, 0]])
        return Tried(at, rates, Rates.of(table, self.prevalence), self.risk_of_guessing(table[order][:, order]), error)
