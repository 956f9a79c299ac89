"""Compares a threshold that the user chooses between two classes with the best possible rules."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayesdec_gui.core.decision.losses import Losses
from bayesdec_gui.core.decision.policy import Policy, first_least
from bayesdec_gui.core.decision.rule_1d import Rule1D
from bayesdec_gui.core.decision.score_rule import ScoreRule
from bayesdec_gui.core.evaluation.rule_metrics import risk_row_by_row
from bayesdec_gui.core.model.aligned_data import AlignedData
from bayesdec_gui.core.util.arrays import Floats, Ints


@dataclass(frozen=True)
class RuleSummary:
    """Holds a rule's thresholds, its error rate and its risk."""

    thresholds: tuple[float, ...]
    """They are the typical case's, if each case has losses of its own."""
    error: float
    risk: float


@dataclass(frozen=True, eq=False)
class TrialThreshold:
    """Holds the user's own threshold: below `at`, act as if the class is the one further left, and else the other."""

    line: Rule1D
    at: float
    losses: Losses
    rows: AlignedData | None = None
    """The rows to score one by one, if each has losses of its own."""

    @cached_property
    def classes(self) -> Ints:
        """The class assumed below the threshold, and the one above."""
        return self.line.left_to_right

    @cached_property
    def actions(self) -> Ints:
        """The action taken below the threshold, and the one above."""
        return np.array(self.losses.action_for_class)[self.classes]

    @cached_property
    def summary(self) -> RuleSummary:
        """The error rate and the risk of the user's threshold."""
        if self.rows is not None:
            return self._row_by_row((self.at,), np.where(self._x >= self.at, self.classes[1], self.classes[0]))
        return self._summary((self.at,), self._joint_between([self._just_below])[:, self.classes])

    @cached_property
    def error_parts(self) -> tuple[float, float, float]:
        """The error rate in three parts: what no rule avoids below the threshold, the same above it, and the rest."""
        ends = sorted({*self.least_error.thresholds, self._just_below})
        least = self._joint_between(ends).min(axis=0)  # in each interval, the best rule errs on the rarer class
        below = float(least[: ends.index(self._just_below) + 1].sum())
        return below, float(least.sum()) - below, max(self.summary.error - float(least.sum()), 0.0)

    @property
    def _just_below(self) -> float:
        """The highest value that lies below the threshold. A case right at it goes above, as at the rule's own cuts."""
        return math.nextafter(self.at, -math.inf)

    def _joint_between(self, ends: Sequence[float]) -> Floats:
        """Return P(C, interval) for the intervals that reach up to and include these ends, and for the rest."""
        return self.line.joint_mass(np.array([-np.inf, *ends]), np.array([*ends, np.inf]))

    @cached_property
    def in_place_of_cuts(self) -> list[tuple[float, float]]:
        """Each of the rule's cuts that the threshold could replace while the others stay, with the risk if it did.

        That tries either edge of a grey zone. The list is empty if the rule has one cut, or if each case has its own.
        """
        line, cuts = self.line, [each.at for each in self.line.thresholds]
        if len(cuts) < 2 or len(line.regions) != len(cuts) + 1 or self.losses.per_case:
            return []
        losses = self.losses.matrix[:, [region.action for region in line.regions]]
        ends = [math.nextafter(c, -math.inf) if isinstance(line, ScoreRule) and line.goes_above(c) else c for c in cuts]
        neighbours = [-math.inf, *cuts, math.inf]
        return [
            (cut, float((self._joint_between([*ends[:j], self._just_below, *ends[j + 1 :]]) * losses).sum()))
            for j, cut in enumerate(cuts)
            if neighbours[j] < self.at < neighbours[j + 2]
        ]

    @property
    def is_counted(self) -> bool:
        """Whether the figures are counted on data. The best rules come from a calibration, so a cut may beat them."""
        return self.rows is not None or (isinstance(self.line, ScoreRule) and self.line.ranking is not None)

    @cached_property
    def least_error(self) -> RuleSummary:
        """The best rule under zero-one loss."""
        return self._best_rule(1 - np.eye(2), at_own_losses=False)

    @cached_property
    def least_risk(self) -> RuleSummary:
        """The best rule with the same two actions, which is what a single threshold competes with."""
        return self._best_rule(self._guess_losses, at_own_losses=True)

    def costs(self, joint: Floats) -> Floats:
        """Return the loss-weighted density of acting as if each class were true, from p(x, C) as classes × points."""
        return self._guess_losses.T @ joint

    @property
    def _guess_losses(self) -> Floats:
        """The loss of acting as if the class were each one (columns), for each true class (rows)."""
        return self.losses.matrix[:, self.losses.action_for_class]

    def _best_rule(self, loss: Floats, at_own_losses: bool) -> RuleSummary:
        solved = replace(self.line, policy=Policy(Losses.of_matrix(loss)))
        thresholds = tuple(each.at for each in solved.thresholds)
        if self.rows is None:
            return self._summary(thresholds, solved.confusion)
        posteriors = self.line.belief(self._x).posteriors
        if at_own_losses:
            risks = self.losses.risks(posteriors, self.rows.dataset.extras)[self.losses.action_for_class]
        else:
            risks = 1 - posteriors
        return self._row_by_row(thresholds, first_least(risks))

    @cached_property
    def _x(self) -> Floats:
        assert self.rows is not None
        return self.line.positions_of(self.rows.columns)

    def _row_by_row(self, thresholds: tuple[float, ...], guesses: Ints) -> RuleSummary:
        """Summarise a rule from the class that it assumes for each row."""
        assert self.rows is not None
        dataset, priors = self.rows.dataset, self.line.priors
        error = float(priors @ dataset.class_means(guesses != dataset.labels))
        return RuleSummary(thresholds, error, risk_row_by_row(guesses, dataset, priors, self.losses))

    def _summary(self, thresholds: tuple[float, ...], confusion: Floats) -> RuleSummary:
        """Summarise a rule from the joint probability of each true class (rows) and assumed class (columns)."""
        return RuleSummary(
            thresholds, float(confusion[0, 1] + confusion[1, 0]), float((confusion * self._guess_losses).sum())
        )
