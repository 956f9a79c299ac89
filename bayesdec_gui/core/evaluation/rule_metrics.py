"""Derives a rule's sensitivity, specificity and bootstrap intervals from its confusion matrix."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayesdec_gui.core.data.dataset import Dataset
from bayesdec_gui.core.decision.losses import Losses
from bayesdec_gui.core.decision.odds import OddsCut
from bayesdec_gui.core.evaluation.curves import BinaryMetrics
from bayesdec_gui.core.evaluation.intervals import binary_intervals
from bayesdec_gui.core.evaluation.performance.result import Performance
from bayesdec_gui.core.evaluation.resampling import Interval, resample_conditional, resample_mean
from bayesdec_gui.core.util.arrays import Counts, Floats, Ints, as_counts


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


@dataclass(frozen=True, eq=False)
class RuleMetrics:
    """Derives sensitivity, predictive values and bootstrap intervals from a rule's performance."""

    performance: Performance
    resamples: int
    """How many bootstrap resamples an interval is taken from."""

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
    def risk(self) -> float:
        """The mean loss over all cases."""
        return self.performance.risk

    @property
    def case_counts(self) -> Counts | None:
        """The number of rows of each true class (rows) that get each action (columns), or None under a model."""
        return None if self.counts is None else self._cases(self.conditional, self.counts[:, None])

    @staticmethod
    def _cases(shares: Floats, sizes: Counts) -> Counts:
        """Return the numbers of cases that these shares are, less any rounding error."""
        cases = shares.clip(0, 1) * sizes
        return as_counts(np.where(np.abs(cases - np.rint(cases)) < 1e-10 * sizes, np.rint(cases), cases))

    @cached_property
    def _resampled_conditional(self) -> Floats | None:
        """`conditional` in each bootstrap resample, as resamples × classes × actions, or None under a model."""
        return None if self.counts is None else resample_conditional(self.conditional, self.counts, self.resamples)

    @cached_property
    def risk_interval(self) -> Interval | None:
        """The 95% bootstrap interval of the risk, or None under a model.

        It is also None if the resamples all cost the same, which would claim a certainty that no sample gives.
        """
        if self._resampled_conditional is None:
            return None
        if (distributions := self.performance.loss_distributions) is None:
            class_risks = (self._resampled_conditional * self.performance.losses.matrix).sum(axis=2)
        else:
            assert self.counts is not None
            class_risks = resample_mean(distributions, self.counts, self.resamples)
        interval = Interval.of(class_risks @ self.priors)
        return None if math.isclose(interval.low, interval.high, rel_tol=1e-12) else interval

    @property
    def costliest_unseen_pair(self) -> tuple[int, int, float] | None:
        """The costliest pair of class and action that no row shows, as (class, action, risk that it could add).

        The bootstrap cannot allow for a pair that never occurred. The added risk takes the pair's rate at its 95% upper
        limit. The result is None under a model, or if that risk is at most half the width of `risk_interval`.
        """
        if self.counts is None:
            return None
        loss, is_action_used = self.performance.losses.average, self.conditional.any(axis=0)
        excess_loss = loss - (self.conditional * loss).sum(axis=1, keepdims=True)
        upper_limits = 1 - 0.05 ** (1 / np.maximum(self.counts, 1))  # the rate at which 0 in n has a chance of 5%
        added_risk = np.where(
            (self.conditional == 0) & is_action_used, (self.priors * upper_limits)[:, None] * excess_loss, 0.0
        )
        k, action = map(int, np.unravel_index(added_risk.argmax(), added_risk.shape))
        low, high = self.risk_interval or (0.0, 0.0)
        return (k, action, float(added_risk[k, action])) if added_risk[k, action] > (high - low) / 2 else None

    def resampled_rates(self, point: OperatingPoint, positive: int) -> Floats | None:
        """Return the point's false and true positive rates in each resample (2 × resamples), or None under a model."""
        if self._resampled_conditional is None:
            return None
        negative_then_positive = self._resampled_conditional[:, [1 - positive, positive]]
        return negative_then_positive[..., point.positive_actions].sum(axis=2).T

    def intervals_at(self, rates: Floats, positive: int) -> list[Interval] | None:
        """Return a 95% interval for each of the `BinaryMetrics` at these false and true positive rates.

        The result is None under a model, which has no sampling error.
        """
        if self.counts is None:
            return None
        sizes = self.counts[[1 - positive, positive]]
        called_positive = self._cases(rates, sizes)
        return binary_intervals(np.column_stack([sizes - called_positive, called_positive]), self.priors[positive])

    def _one_against_rest(self, k: int, positive_actions: list[int]) -> Floats:
        """Return [[TNR, FPR], [FNR, TPR]] for class `k` against the other classes, which are mixed by their priors."""
        weights = np.where(np.arange(len(self.priors)) == k, 0.0, self.priors)
        rows = np.array([weights @ self.conditional / weights.sum(), self.conditional[k]])
        return np.column_stack(
            [np.delete(rows, positive_actions, axis=1).sum(axis=1), rows[:, positive_actions].sum(axis=1)]
        ).clip(0, 1)

    def points(self, cuts: tuple[OddsCut, ...], positive: int) -> list[OperatingPoint]:
        """Return an operating point for each cut, in rising order of the positive class's posterior.

        A cut is left out if some action is taken on both of its sides, since that action is neither result.
        """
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

    def by_class(self) -> dict[int, BinaryMetrics]:
        """Return the one-against-rest metrics of each class that an action names and whose prior is not 0 or 1."""
        class_of = self.performance.losses.class_map.class_of
        actions_naming = {k: [a for a, each in enumerate(class_of) if each == k] for k in range(len(self.priors))}
        return {
            k: BinaryMetrics.of(self._one_against_rest(k, actions), self.priors[k])
            for k, actions in actions_naming.items()
            if actions and 0 < self.priors[k] < 1
        }


def best_constant(priors: Floats, losses: Losses) -> tuple[int, float]:
    """Return the action of least risk if nothing is observed, and that risk."""
    risks = (priors @ losses.average)[: losses.competing.shape[1]]
    return int(risks.argmin()), float(risks.min())


def risk_of_guessing(guessed: Floats, priors: Floats, losses: Losses) -> float:
    """Return the risk of guessing a class and then acting as if the guess were certain.

    `guessed` is the share of each true class (rows) that is guessed to be each class (columns).
    """
    return float((priors[:, None] * guessed * losses.matrix[:, losses.action_for_class]).sum())


def risk_row_by_row(guesses: Ints, dataset: Dataset, priors: Floats, losses: Losses) -> float:
    """Return the risk of acting on each row as if the class that is guessed for it were certain, at its own losses."""
    incurred = losses.of_cases(np.array(losses.action_for_class)[guesses], dataset.extras)
    return float(priors @ dataset.class_means(incurred[dataset.labels, np.arange(len(dataset))]))
