"""The figures of the Evaluate workspace, gathered in one place for the window, the report and the JSON."""

from dataclasses import dataclass
from functools import cached_property

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import evaluator_of, least_error, performance_on, trial_figures, trial_of
from bayesdec_gui.evaluation.case_metrics import ForecastQuality
from bayesdec_gui.evaluation.curves import Roc
from bayesdec_gui.evaluation.evaluator import Evaluator
from bayesdec_gui.evaluation.guessing import losses_of_guesses
from bayesdec_gui.evaluation.performance.result import Basis
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.evaluation.rule_metrics import (
    OperatingPoint,
    RuleMetrics,
)
from bayesdec_gui.evaluation.trial import TrialFigures
from bayesdec_gui.util.arrays import Floats
from bayesdec_gui.util.deferred import Pending, Unavailable


@dataclass(frozen=True, eq=False)
class Metrics:
    """Gives an analysis's evaluation figures. A slow one is Pending until the analysis has computed it."""

    analysis: Analysis
    evaluator: Evaluator

    @classmethod
    def of(cls, analysis: Analysis) -> "Metrics | None":
        """Return the figures of an analysis, or None if it has neither data nor a model to evaluate on."""
        return None if (evaluator := evaluator_of(analysis)) is None else cls(analysis, evaluator)

    @property
    def basis(self) -> Basis:
        """What the figures are computed on: the model, the rule's own training data, or other data."""
        return self.evaluator.cases.basis

    @property
    def prevalence(self) -> float:
        """The prior of the positive class, or of the first class if none is positive."""
        return float(self.evaluator.priors[self.evaluator.positive or 0])

    @cached_property
    def rule_metrics(self) -> RuleMetrics | Pending:
        """The rule's risk and rates on the data, or under the model if there are none."""
        analysis = self.analysis
        if isinstance(performance := analysis.ask(performance_on(analysis, self.evaluator.cases)), Pending):
            return performance
        return analysis.rule_cache.computed("rule metrics", lambda: RuleMetrics(performance, analysis.effort.recounts))

    @cached_property
    def held_out(self) -> RuleMetrics | Unavailable | Pending:
        """The rule's risk and rates under cross-validation."""
        try:
            performance = self.analysis.need(self.evaluator.held_out)
        except (Pending, Unavailable) as no_result:
            return no_result
        resamples = self.analysis.effort.recounts
        return self.analysis.rule_cache.computed("held-out metrics", lambda: RuleMetrics(performance, resamples))

    @cached_property
    def cut_intervals(self) -> list[Interval] | Unavailable | Pending:
        """A bootstrap interval for each threshold, or an empty list if the thresholds were not fitted."""
        return self.analysis.ask(self.evaluator.cut_intervals) if self.evaluator.has_cut_intervals else []

    @cached_property
    def points(self) -> list[OperatingPoint]:
        """The rule's cuts between two classes, as points on the ROC curve. The list is empty while they are pending."""
        if isinstance(self.rule_metrics, Pending) or not self.evaluator.has_curves:
            return []
        return self.rule_metrics.points(self.analysis.rule, self.evaluator.positive or 0)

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

    @property
    def likeliest_risk(self) -> float | Pending:
        """The risk of always acting as if the likeliest class were the true one."""
        if self.evaluator.data is None:  # under the model, the Bayes error's figures serve at any losses
            least = self.analysis.ask(least_error(self.analysis))
            losses = losses_of_guesses(self.analysis.losses).matrix
            return least if isinstance(least, Pending) else float((least.confusion * losses).sum())
        performance = self.analysis.ask(self.evaluator.likeliest)
        return performance if isinstance(performance, Pending) else performance.risk

    @property
    def risk_as_given(self) -> float | Pending:
        """The same for the class that a classifier's raw scores favour. They must state probabilities."""
        performance = self.analysis.ask(self.evaluator.likeliest_as_given)
        return (
            performance if isinstance(performance, Pending) else float(self.evaluator.priors @ performance.class_risks)
        )

    @property
    def threshold_variable(self) -> str:
        """The name of the quantity that the curves' thresholds are on."""
        line = self.analysis.line
        return "log likelihood ratio" if line is None else line.name

    @cached_property
    def trial(self) -> TrialFigures | None:
        """The figures of the user's own threshold, or None if there is none or they are still to come."""
        trial = trial_of(self.analysis)
        return None if trial is None else self.analysis.peek(trial_figures(self.analysis, trial))

    @property
    def trial_on_curve(self) -> Floats | None:
        """Where the user's own threshold lies on the ROC curve, which is known at once during a drag."""
        at = self.analysis.scenario.trial_threshold
        return self.roc.rates_at_threshold(at).clip(0, 1) if at is not None and isinstance(self.roc, Roc) else None
