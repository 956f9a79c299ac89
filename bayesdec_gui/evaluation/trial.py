"""Scores a threshold that the user chooses between two classes, beside the best rules with the same two actions."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayesdec_gui.evaluation.cases import Cases, DataCases
from bayesdec_gui.evaluation.curves import BinaryMetrics
from bayesdec_gui.evaluation.evaluate import evaluate, is_quick_to_evaluate
from bayesdec_gui.evaluation.guessing import cut_on_likelihood_ratio, likeliest_class, losses_of_guesses, with_cuts
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.evaluation.rule_metrics import Rates, RuleMetrics
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.rule import Rule, solve
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.util.arrays import Ints
from bayesdec_gui.util.progress import Progress, staying_at


class RuleSummary(NamedTuple):
    """Holds a guessing rule's thresholds, its error rate and its risk."""

    thresholds: tuple[float, ...]
    """They are the typical case's, if each case has losses of its own."""
    error: float
    risk: float


class TrialFigures(NamedTuple):
    """Holds how the user's threshold does, and how its rivals do on the same cases."""

    performance: Performance
    """Its actions are guesses at the classes."""
    own: RuleSummary
    least_error: RuleSummary | None
    """The rule that guesses the likeliest class, if the threshold is on the model's one number."""
    least_risk: RuleSummary | None
    """Likewise the best rule with the same two actions, which is what a single threshold competes with."""
    in_place_of_cuts: list[tuple[float, float]]
    """Each of the rule's cuts that the threshold could replace while the others stay, with the risk if it did."""

    def metrics(self, positive: int) -> BinaryMetrics:
        """Return the sensitivity, the specificity and what follows from them."""
        called = self.performance.conditional[[1 - positive, positive], positive].clip(0, 1)
        return BinaryMetrics.of(np.column_stack([1 - called, called]), float(self.performance.priors[positive]))

    def rates(self, positive: int) -> Rates:
        """Return those with their intervals, which take longer."""
        return Rates(self.metrics(positive), RuleMetrics(self.performance).rates(positive, [positive]).intervals, None)


@dataclass(frozen=True, eq=False)
class TrialThreshold:
    """Holds the user's own threshold: below `at`, act as if the class is one of two, and from there on the other.

    It lies on the model's one number, or else on the log-likelihood ratio of the class `positive`.
    """

    rule: Rule
    """The real rule, which the threshold is tried against."""
    cases: Cases
    at: float
    positive: int

    @property
    def is_counted(self) -> bool:
        """Whether the figures are counted on rows. The best rules come from a model, so a cut may then beat them."""
        return isinstance(self.cases, DataCases)

    @cached_property
    def classes(self) -> Ints:
        """The class that is guessed below the threshold, and the one above."""
        return np.array([1 - self.positive, self.positive]) if self.rule.line is None else self.rule.line.left_to_right

    @cached_property
    def losses(self) -> Losses:
        """The loss of acting as if each class were true."""
        return losses_of_guesses(self.rule.policy.losses)

    @cached_property
    def own_rule(self) -> Rule:
        """The threshold as a rule."""
        if self.rule.line is None:
            return cut_on_likelihood_ratio(self.rule.model, self.positive, self.at)
        return with_cuts(self._likeliest, [self.at], self.classes)

    @cached_property
    def _likeliest(self) -> Rule:
        return likeliest_class(self.rule.model)

    @property
    def least_error_thresholds(self) -> tuple[float, ...]:
        """The points on the model's one number at which the likeliest class changes."""
        return self._thresholds(self._likeliest)

    def _thresholds(self, rule: Rule) -> tuple[float, ...]:
        line = self.cases.axis_of(rule)
        return () if line is None else tuple(each.at for each in line.thresholds)

    @cached_property
    def error_parts(self) -> tuple[float, float, float]:
        """The error under the model in three parts: what no rule avoids below `at`, the same above, and the rest."""
        assert self.rule.line is not None
        just_below = math.nextafter(self.at, -math.inf)
        ends = sorted({*self.least_error_thresholds, just_below})
        joint = self.rule.line.joint_mass(np.array([-np.inf, *ends]), np.array([*ends, np.inf]))
        is_below, least = np.arange(len(ends) + 1) <= ends.index(just_below), joint.min(axis=0)
        wrong = np.where(is_below, joint[self.classes[1]], joint[self.classes[0]])
        return float(least[is_below].sum()), float(least[~is_below].sum()), float((wrong - least).sum())

    @property
    def is_quick(self) -> bool:
        """Whether `figures` is fast enough to run on the window's thread."""
        return is_quick_to_evaluate(self.own_rule, self.cases, self.losses)

    def figures(self, progress: Progress) -> TrialFigures:
        """Evaluate the threshold and its rivals."""
        waiting = staying_at(progress, 0.5)

        def summary(thresholds: tuple[float, ...], performance: Performance) -> RuleSummary:
            return RuleSummary(thresholds, performance.error_rate or 0.0, performance.risk)

        performance = evaluate(self.own_rule, self.cases, self.losses, progress=waiting)
        own = summary((self.at,), performance)
        if self.rule.line is None:
            return TrialFigures(performance, own, None, None, [])
        least_error, least_risk = (
            summary(self._thresholds(each), evaluate(each, self.cases, self.losses, progress=waiting))
            for each in (self._likeliest, solve(self.rule.model, self.losses))
        )
        return TrialFigures(performance, own, least_error, least_risk, self._in_place_of_cuts(waiting))

    def _in_place_of_cuts(self, progress: Progress) -> list[tuple[float, float]]:
        """Try the threshold as either edge of a grey zone, unless the rule has one cut or is more than its cuts."""
        line = self.cases.axis_of(self.rule)
        assert line is not None
        cuts, actions = [each.at for each in line.thresholds], [region.action for region in line.regions]
        if len(cuts) < 2 or len(actions) != len(cuts) + 1 or self.rule.policy.goes_beyond_evidence:
            return []
        goes_below = [isinstance(line, ScoreRule) and not line.goes_above(cut) for cut in cuts]
        starts, neighbours = np.where(goes_below, np.nextafter(cuts, np.inf), cuts), [-math.inf, *cuts, math.inf]
        moved = {
            cut: with_cuts(self.rule, [*starts[:j], self.at, *starts[j + 1 :]], actions)
            for j, cut in enumerate(cuts)
            if neighbours[j] < self.at < neighbours[j + 2]
        }
        return [(cut, evaluate(each, self.cases, progress=progress).risk) for cut, each in moved.items()]
