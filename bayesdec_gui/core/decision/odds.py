"""With two classes, the rule is a set of cuts on the odds, whatever the features are."""

import functools
import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import special

from bayesdec_gui.core.decision.axis_rule import AxisRule
from bayesdec_gui.core.decision.bayes import Belief
from bayesdec_gui.core.decision.policy import Policy
from bayesdec_gui.core.util.arrays import Floats, smallest_step


@dataclass(frozen=True)
class OddsCut:
    """A change of action as the odds of the first class against the second rise."""

    log_odds: float
    below: int
    above: int

    @property
    def posteriors(self) -> tuple[float, float]:
        return float(special.expit(self.log_odds)), float(special.expit(-self.log_odds))

    def likelihood_ratio(self, log_priors: Floats, of: int = 0) -> float:
        """Of one class against the other at the cut; 0 or ∞ if a prior is 0."""
        with np.errstate(over="ignore"):
            return float(np.exp((1 - 2 * of) * (self.log_odds - log_priors[0] + log_priors[1])))


@functools.lru_cache(maxsize=16)
def odds_cuts(policy: Policy) -> tuple[OddsCut, ...]:
    differences = (one - other for one, other in combinations(policy.priced_losses.T, 2))
    candidates = [
        math.log(abs(second)) - math.log(abs(first))
        for first, second in differences
        if np.sign(first) * np.sign(second) < 0
    ]
    if policy.confidence_level is not None and 0.5 < policy.confidence_level < 1:
        candidates += [float(special.logit(policy.confidence_level)), -float(special.logit(policy.confidence_level))]
    cuts = np.unique(candidates)
    cuts = cuts[np.diff(cuts, prepend=-np.inf) > 1e-11]
    if not len(cuts):
        return ()
    between = np.concatenate([cuts[:1] - 1, cuts[:-1] + 0.45 * np.diff(cuts), cuts[-1:] + 1])
    actions = policy.choose(Belief(special.log_expit(np.array([between, -between])), np.zeros_like(between)))
    return tuple(
        OddsCut(float(cut), int(below), int(above))
        for cut, below, above in zip(cuts, actions[:-1], actions[1:], strict=True)
        if below != above
    )


def passings(line: AxisRule, cuts: tuple[OddsCut, ...]) -> list[tuple[OddsCut | None, bool]]:
    """For each threshold, the cut that the odds pass there, and whether they jump past it.

    There is no cut if they jump past several at once.
    """
    at = np.array([threshold.at for threshold in line.thresholds])
    step = 0.5 if line.is_discrete else 2 * smallest_step(at)
    with np.errstate(invalid="ignore"):
        sides = np.subtract(*line.belief(np.concatenate([at - step, at + step])).log_posteriors).reshape(2, -1)
    found: list[tuple[OddsCut | None, bool]] = []
    for threshold, (left, right) in zip(line.thresholds, sides.T.tolist(), strict=True):
        matching = [cut for cut in cuts if {cut.below, cut.above} == {threshold.below, threshold.above}]
        # A confidence band can have one action on both sides. The side that is not rejected tells which edge.
        outside = right if threshold.below == line.policy.reject else left
        cut = matching[-1 if outside > 0 else 0] if matching else None
        found.append((cut, not abs(left - right) < 1e-4))
    return found
