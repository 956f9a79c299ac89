"""Derives a rule's sensitivity, specificity and their intervals from its confusion matrix."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bayesdec_gui.evaluation.curves import BinaryMetrics
from bayesdec_gui.evaluation.intervals import binary_intervals, effective_size, rate_interval
from bayesdec_gui.evaluation.performance.result import Performance
from bayesdec_gui.evaluation.resampling import Interval
from bayesdec_gui.rules.losses import Losses
from bayesdec_gui.rules.odds import odds_at_thresholds
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.arrays import Counts, Floats, as_counts
from bayesdec_gui.util.records import Record


class OperatingPoint(NamedTuple):
    """Holds one cut between two classes, read as a test that is positive on the positive class's side of the cut."""

    below: int
    """The action just below the threshold."""
    above: int
    """The action just above the threshold."""
    positive_actions: list[int]
    """Every action that is taken above the threshold. These count as a positive result."""
    threshold: float
    """The positive class's posterior at the cut."""
    rates: Floats
    """The false positive rate and the true positive rate."""
    metrics: BinaryMetrics

    def break_even(self, losses: Losses, positive: int) -> float | None:
        """Return the posterior at which the two actions' losses balance, or None if no one posterior does that.

        That is the cut's own `threshold`, unless a limit, a level of confidence or the user put the cut elsewhere.
        """
        gaps = losses.matrix[:, self.above] - losses.matrix[:, self.below]
        harm, gain = float(gaps[1 - positive]), -float(gaps[positive])
        return harm / (harm + gain) if min(harm, gain) > 0 and not losses.per_case else None


class Rates(Record, frozen=True):
    """Holds the sensitivity and the like of one test, with how well each is known."""

    values: BinaryMetrics
    intervals: list[Interval] | None
    """The 95% interval of each, if they were counted on rows."""
    errors: BinaryMetrics | None
    """How far each may be off, if the model was sampled."""


@dataclass(frozen=True, eq=False)
class RuleMetrics:
    """Derives sensitivity, predictive values and their intervals from a rule's performance."""

    performance: Performance
    table_cases: Counts | None = None
    """Under a model that is one table, how many cases of each class it was counted from, if it says."""

    @property
    def conditional(self) -> Floats:
        """The share of each true class (rows) that gets each action (columns)."""
        return self.performance.conditional

    @property
    def priors(self) -> Floats:
        """How often each class occurs."""
        return self.performance.priors

    @property
    def counts(self) -> Counts | None:
        """The number of rows in each class, or None if the figures come from a model."""
        return self.performance.counts

    @property
    def case_counts(self) -> Counts | None:
        """The number of rows of each true class (rows) that get each action (columns), or None under a model."""
        return None if self.counts is None else self._cases(self.conditional, self.counts[:, None])

    @property
    def is_at_own_mix(self) -> bool:
        """Whether the figures are counted, with the classes as common as they are among those cases."""
        return self.counts is not None and np.allclose(self.priors, self.counts / self.counts.sum(), rtol=1e-4, atol=0)

    @staticmethod
    def _cases(shares: Floats, sizes: Counts) -> Counts:
        """Return the numbers of cases that these shares are, less any rounding error."""
        cases = shares.clip(0, 1) * sizes
        return as_counts(np.where(np.abs(cases - np.rint(cases)) < 1e-10 * sizes, np.rint(cases), cases))

    def intervals_at(self, rates: Floats, positive: int) -> list[Interval] | None:
        """Return a 95% interval for each of the `BinaryMetrics` at these false and true positive rates.

        `positive` is the class that is set against the rest. The result is None if no cases were counted.
        """
        cases = self.performance.independent_sizes if self.table_cases is None else self.table_cases
        if cases is None:
            return None
        others = np.where(np.arange(len(self.priors)) == positive, 0.0, self.priors)
        negatives = cases[1 - positive] if len(others) == 2 else effective_size(others, cases)
        sizes = np.array([negatives, cases[positive]])
        called_positive = self._cases(rates, sizes)
        return binary_intervals(np.column_stack([sizes - called_positive, called_positive]), self.priors[positive])

    def _one_against_rest(self, k: int, positive_actions: list[int]) -> Floats:
        """Return [[TNR, FPR], [FNR, TPR]] for class `k` against the other classes, which are mixed by their priors."""
        weights = np.where(np.arange(len(self.priors)) == k, 0.0, self.priors)
        rows = np.array([weights @ self.conditional / weights.sum(), self.conditional[k]])
        return np.column_stack(
            [np.delete(rows, positive_actions, axis=1).sum(axis=1), rows[:, positive_actions].sum(axis=1)]
        ).clip(0, 1)

    def points(self, rule: Rule, positive: int) -> list[OperatingPoint]:
        """Return an operating point for each of a rule's cuts, in rising order of the positive class's posterior.

        A cut is left out if some action is taken on both of its sides, since that action is neither result.
        """
        if not self.priors.all():
            return []
        cuts = rule.odds_cuts if rule.line is None or rule.policy.follows_risks else odds_at_thresholds(rule.line)
        cuts = cuts[::-1] if positive else cuts
        action_changes = [(cut.above, cut.below) if positive else (cut.below, cut.above) for cut in cuts]
        points = []
        for i, (cut, (below, above)) in enumerate(zip(cuts, action_changes, strict=True)):
            positive_actions = list(dict.fromkeys(after for _, after in action_changes[i:]))
            if not any(before in positive_actions for before, _ in action_changes[: i + 1]):
                table = self._one_against_rest(positive, positive_actions)
                metrics = BinaryMetrics.of(table, self.priors[positive])
                points.append(
                    OperatingPoint(below, above, positive_actions, cut.posteriors[positive], table[:, 1], metrics)
                )
        return points

    def _actions_naming(self, k: int) -> list[int]:
        """Return the actions that are guesses at class `k`."""
        return [a for a, each in enumerate(self.performance.losses.class_map.class_of) if each == k]

    def rates(self, k: int, positive_actions: list[int]) -> Rates:
        """Return the rates of class `k` against the rest, where these actions count as calling a case that class."""
        table = self._one_against_rest(k, positive_actions)
        values, intervals = BinaryMetrics.of(table, self.priors[k]), self.intervals_at(table[:, 1], k)
        # A predictive value that is a share of the cases is no better known than its count says.
        if self.is_at_own_mix and intervals is not None:
            is_own = np.arange(len(self.priors))[:, None] == k
            is_called = np.broadcast_to(
                np.isin(np.arange(self.conditional.shape[1]), positive_actions), self.conditional.shape
            )
            for i, (own, called) in enumerate([(is_own, is_called), (~is_own, ~is_called)], start=2):
                intervals[i] = rate_interval(self.performance, own & called, called) or intervals[i]
        return Rates(values, intervals, self._numerical_errors(k, positive_actions))

    def actions_by_class(self) -> dict[int, list[int]]:
        """Return the actions that name each class, for those that have some and whose prior is not 0 or 1."""
        return {k: each for k, prior in enumerate(self.priors) if (each := self._actions_naming(k)) and 0 < prior < 1}

    def by_class(self) -> dict[int, Rates]:
        """Return the rates of each of those classes against the rest."""
        return {k: self.rates(k, actions) for k, actions in self.actions_by_class().items()}

    def _numerical_errors(self, k: int, positive_actions: list[int]) -> BinaryMetrics | None:
        """Return how far each metric of class `k` against the rest may be off, or None unless the model was sampled."""
        performance = self.performance
        if performance.method != "quasi-Monte Carlo":
            return None
        is_own = np.arange(len(self.priors))[:, None] == k
        is_positive = np.isin(np.arange(performance.confusion.shape[1]), positive_actions)
        # A rate and its complement are off by the same amount, so the smaller bound serves for both.
        false, true = (
            min(performance.error_in(rows & side) for side in (is_positive, ~is_positive))
            / (self.priors @ rows.ravel())
            for rows in (~is_own, is_own)
        )
        table, move = self._one_against_rest(k, positive_actions), np.array([[false, -false], [-true, true]])
        best, worst = (BinaryMetrics.of((table + side * move).clip(0, 1), self.priors[k]) for side in (1, -1))
        return BinaryMetrics(*(abs(high - low) / 2 for high, low in zip(best, worst, strict=True)))
