"""The figures of the Evaluate workspace, gathered in one place for the window, the report and the JSON."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.decision.odds import odds_at_thresholds
from bayesdec_gui.core.evaluation.case_metrics import ForecastQuality
from bayesdec_gui.core.evaluation.curves import BinaryMetrics, Roc
from bayesdec_gui.core.evaluation.evaluator import Evaluator
from bayesdec_gui.core.evaluation.performance.result import Performance
from bayesdec_gui.core.evaluation.resampling import Interval
from bayesdec_gui.core.evaluation.rule_metrics import (
    OperatingPoint,
    RuleMetrics,
    best_constant,
    risk_of_guessing,
    risk_row_by_row,
)
from bayesdec_gui.core.util.arrays import Floats, Ints
from bayesdec_gui.core.util.deferred import Pending, Unavailable

Basis = Literal["model", "training data", "other data"]


class TrialMetrics(NamedTuple):
    """Holds the performance of the user's own threshold."""

    at: float
    """The threshold, on the scale of the ROC curve's cuts."""
    rates: Floats
    """The false positive rate and the true positive rate."""
    metrics: BinaryMetrics
    """The sensitivity, the specificity and what follows from them."""
    risk: float
    error: float
    """The probability that a case falls on the other class's side of the threshold."""


@dataclass(frozen=True, eq=False)
class Metrics:
    """Gives an analysis's evaluation figures. A slow one is Pending until the analysis has computed it."""

    analysis: Analysis
    evaluator: Evaluator

    @classmethod
    def of(cls, analysis: Analysis) -> "Metrics | None":
        """Return the figures of an analysis, or None if it has neither data nor a model to evaluate on."""
        return None if analysis.evaluator is None else cls(analysis, analysis.evaluator)

    @property
    def basis(self) -> Basis:
        """What the figures are computed on: the model, the rule's own training data, or other data.

        Rows that differ from those of the fit still count as the training data if they give the very same fit.
        """
        data = self.evaluator.data
        if data is None:
            return "model"
        fitted = self.evaluator.was_fitted and (
            data.is_training_data or self.analysis.ask(self.evaluator.is_as_fitted) is not False
        )
        return "training data" if fitted else "other data"

    @property
    def prevalence(self) -> float:
        """The prior of the positive class, or of the first class if none is positive."""
        return float(self.evaluator.priors[self.evaluator.positive or 0])

    @cached_property
    def rule_metrics(self) -> RuleMetrics | Pending:
        """The rule's risk and rates on the data, or under the model if there are none."""
        return self.analysis.ask(self.analysis.rule_metrics)

    @cached_property
    def held_out(self) -> RuleMetrics | Unavailable | Pending:
        """The rule's risk and rates under cross-validation."""
        performance = self.analysis.ask(self.evaluator.held_out)
        if not isinstance(performance, Performance):
            return performance
        resamples = self.analysis.effort.recounts
        return self.analysis.rule_cache.computed("held-out metrics", lambda: RuleMetrics(performance, resamples))

    @property
    def impossible(self) -> int:
        """How many rows the model rules out, or a fit to the other folds does if that is more."""
        counts = [0]
        if isinstance(self.rule_metrics, RuleMetrics):
            counts.append(self.rule_metrics.performance.impossible)
        held_out = self.evaluator.held_out
        if held_out.ready and isinstance(performance := held_out.get(), Performance):
            counts.append(performance.impossible)
        return max(counts)

    @cached_property
    def cut_intervals(self) -> list[Interval] | Unavailable | Pending:
        """A bootstrap interval for each threshold, or an empty list if the thresholds were not fitted."""
        return self.analysis.ask(self.evaluator.cut_intervals) if self.evaluator.has_cut_intervals else []

    @cached_property
    def points(self) -> list[OperatingPoint]:
        """The rule's cuts between two classes, as points on the ROC curve. The list is empty while they are pending."""
        if isinstance(self.rule_metrics, Pending) or not self.evaluator.has_curves:
            return []
        line, cuts = self.analysis.rule.line, self.analysis.odds_cuts
        if line is not None and not self.analysis.policy.follows_risks:
            cuts = odds_at_thresholds(line)
        return self.rule_metrics.points(cuts, self.evaluator.positive or 0)

    @cached_property
    def roc(self) -> Roc | Unavailable | Pending:
        """The ROC curve, which needs two classes that both occur."""
        if not self.evaluator.has_curves:
            return Unavailable("a ROC curve needs two classes that both occur")
        return self.analysis.ask(self.evaluator.roc)

    @property
    def forecasts(self) -> ForecastQuality | Pending:
        """The Brier score and the reliability of the rule's posteriors."""
        return self.analysis.ask(self.evaluator.forecasts)

    @property
    def raw_score_forecasts(self) -> ForecastQuality | Unavailable | Pending:
        """The Brier score and the reliability of a classifier's scores before calibration."""
        deferred = self.evaluator.raw_score_forecasts
        return Unavailable("no scores state probabilities") if deferred is None else self.analysis.ask(deferred)

    def risk_of_guessing(self, guessed: Floats) -> float:
        """Return the risk of acting as if a guess were certain. `guessed` is P(guess|C), as classes × guesses."""
        return risk_of_guessing(guessed, self.evaluator.priors, self.analysis.losses)

    def risk_of_likeliest(self, forecasts: ForecastQuality) -> float:
        """Return the risk of acting as if the class that these forecasts find likeliest were certain."""
        if not self.analysis.sums_losses_by_row:
            return self.risk_of_guessing(forecasts.likeliest_class_shares)
        assert forecasts.likeliest_classes is not None
        return self._risk_row_by_row(forecasts.likeliest_classes)

    def _risk_row_by_row(self, guesses: Ints) -> float:
        assert self.evaluator.data is not None
        return risk_row_by_row(guesses, self.evaluator.data.dataset, self.evaluator.priors, self.analysis.losses)

    @property
    def likeliest_risk(self) -> float | Pending:
        """The risk of always acting as if the likeliest class were the true one."""
        if self.evaluator.data is not None:
            forecasts = self.forecasts
            return forecasts if isinstance(forecasts, Pending) else self.risk_of_likeliest(forecasts)
        least = self.analysis.ask(self.analysis.least_error)
        return least if isinstance(least, Pending) else self.risk_of_guessing(least.conditional)

    @property
    def best_constant_action(self) -> tuple[int, float]:
        """The best action to take for every case alike, and its risk."""
        return best_constant(self.evaluator.priors, self.analysis.losses)

    @property
    def threshold_variable(self) -> str:
        """The name of the quantity that the curves' thresholds are on."""
        line = self.analysis.rule.line
        return "log likelihood ratio" if line is None else line.name

    @cached_property
    def trial_metrics(self) -> TrialMetrics | None:
        """The performance of the user's own threshold, or None if there is no threshold or no ROC curve yet."""
        at, positive = self.analysis.scenario.trial_threshold, self.evaluator.positive or 0
        if at is None or not isinstance(self.roc, Roc):
            return None
        rates = self.roc.rates_at_threshold(at).clip(0, 1)
        table = np.column_stack([1 - rates, rates])  # P(guess|C), with the negative class first on both axes
        order = [1 - positive, positive]
        error = float(self.evaluator.priors[order] @ [table[0, 1], table[1, 0]])
        if self.analysis.sums_losses_by_row:
            risk = self._risk_row_by_row(self.evaluator.guesses_at(at, self.roc))
        else:
            risk = self.risk_of_guessing(table[order][:, order])
        return TrialMetrics(at, rates, BinaryMetrics.of(table, self.prevalence), risk, error)
