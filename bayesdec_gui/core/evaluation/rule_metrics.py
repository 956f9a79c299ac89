"""A rule's figures, from the share of each class that gets each action."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayesdec_gui.core.decision.losses import Losses
from bayesdec_gui.core.decision.odds import OddsCut
from bayesdec_gui.core.evaluation.curves import Rates
from bayesdec_gui.core.evaluation.performance.result import Performance
from bayesdec_gui.core.evaluation.resampling import Interval, recounted
from bayesdec_gui.core.util.arrays import Floats, Ints


class OperatingPoint(NamedTuple):
    """One cut between two classes, with every action on the positive class's side of it as a positive call."""

    below: int
    above: int
    called: list[int]
    threshold: float
    """On the positive class's posterior."""
    rates: Floats
    metrics: Rates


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
    def counts(self) -> Ints | None:
        """The number of rows in each class, or None if the figures come from a model."""
        return self.performance.counts

    @property
    def risk(self) -> float:
        """The mean loss over all cases."""
        return self.performance.risk

    @property
    def cases(self) -> Ints | None:
        return None if self.counts is None else np.rint(self.conditional * self.counts[:, None]).astype(np.intp)

    @cached_property
    def resampled(self) -> Floats | None:
        return None if self.counts is None else recounted(self.conditional, self.counts, self.resamples)

    @cached_property
    def risk_interval(self) -> Interval | None:
        """None if the resamples all cost the same, which would claim a certainty that no sample gives."""
        if self.resampled is None:
            return None
        found = Interval.of((self.resampled * (self.priors[:, None] * self.performance.losses.matrix)).sum(axis=(1, 2)))
        return None if math.isclose(*found, rel_tol=1e-12) else found

    @property
    def unseen(self) -> tuple[int, int, float] | None:
        """The class and action that no case shows, and what they would add to the risk at their 95% upper limit.

        Only the costliest, and only if it could matter beside the interval, which knows nothing of it.
        """
        if self.counts is None:
            return None
        loss, taken = self.performance.losses.matrix, self.conditional.any(axis=0)
        excess = loss - (self.conditional * loss).sum(axis=1, keepdims=True)
        limits = 1 - 0.05 ** (1 / np.maximum(self.counts, 1))
        added = np.where((self.conditional == 0) & taken, (self.priors * limits)[:, None] * excess, 0.0)
        k, action = map(int, np.unravel_index(added.argmax(), added.shape))
        low, high = self.risk_interval or (0.0, 0.0)
        return (k, action, float(added[k, action])) if added[k, action] > (high - low) / 2 else None

    def resampled_rates(self, point: OperatingPoint, positive: int) -> Floats | None:
        return (
            None if self.resampled is None else self.resampled[:, [1 - positive, positive]][..., point.called].sum(2).T
        )

    def _table(self, k: int, called: list[int]) -> Floats:
        """One class against the rest."""
        weights = np.where(np.arange(len(self.priors)) == k, 0.0, self.priors)
        rows = np.array([weights @ self.conditional / weights.sum(), self.conditional[k]])
        return np.column_stack([np.delete(rows, called, axis=1).sum(axis=1), rows[:, called].sum(axis=1)]).clip(0, 1)

    def points(self, cuts: tuple[OddsCut, ...], positive: int) -> list[OperatingPoint]:
        """In order of rising risk. A cut with the same action on both of its sides has no rates."""
        cuts = cuts[::-1] if positive else cuts
        steps = [(cut.above, cut.below) if positive else (cut.below, cut.above) for cut in cuts]
        found = []
        for i, (cut, (below, above)) in enumerate(zip(cuts, steps, strict=True)):
            called = list(dict.fromkeys(after for _, after in steps[i:]))
            if not any(before in called for before, _ in steps[: i + 1]):
                table = self._table(positive, called)
                metrics = Rates.of(table, self.priors[positive])
                found.append(OperatingPoint(below, above, called, cut.posteriors[positive], table[:, 1], metrics))
        return found

    def by_class(self) -> dict[int, Rates]:
        """For each class that some action names, against the rest."""
        class_of = self.performance.losses.class_map.class_of
        guesses = {k: [a for a, each in enumerate(class_of) if each == k] for k in range(len(self.priors))}
        return {
            k: Rates.of(self._table(k, called), self.priors[k])
            for k, called in guesses.items()
            if called and 0 < self.priors[k] < 1
        }


def best_constant(priors: Floats, losses: Losses) -> tuple[int, float]:
    risks = priors @ losses.competing
    return int(risks.argmin()), float(risks.min())


def risk_of_guessing(guessed: Floats, priors: Floats, losses: Losses) -> float:
    """Of acting as if the guess were certain. `guessed` is P(guess|C), with true classes down."""
    return float((priors[:, None] * guessed * losses.matrix[:, losses.action_for_class]).sum())
