"""The rule for two classes as cuts on the posterior odds, which are the same whatever the features are."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.rules.bayes import Belief
from bayesdec_gui.rules.policy import Policy
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Floats, smallest_step
from bayesdec_gui.util.remembering import remembered

_SAME_CUT = 1e-11  # log odds this close together are one cut
_LEAST_JUMP = 1e-4  # log odds that differ by this much across a threshold are not continuous there


@dataclass(frozen=True)
class OddsCut:
    """Marks a change from the action `below` to the action `above`, as the first class's posterior odds rise."""

    log_odds: float
    """log P(first class|x) / P(second class|x) at the cut."""
    below: int
    above: int

    @property
    def posteriors(self) -> tuple[float, float]:
        """The posteriors of the first and the second class at the cut."""
        smaller = math.exp(-abs(self.log_odds))
        likelier, other = 1 / (1 + smaller), smaller / (1 + smaller)
        return (likelier, other) if self.log_odds > 0 else (other, likelier)

    def likelihood_ratio(self, log_priors: Floats, of: int = 0) -> float:
        """Return the likelihood of class `of` over that of the other class at the cut; 0 or ∞ if a prior is 0."""
        log_ratio = self.log_odds - log_priors[0] + log_priors[1]
        with np.errstate(over="ignore"):
            return float(np.exp(log_ratio if of == 0 else -log_ratio))


@remembered(16)
def odds_cuts(policy: Policy) -> tuple[OddsCut, ...]:
    """Return every change of action for two classes, in order of the first class's rising odds.

    There are none if limits choose the actions by something other than the odds.
    """
    if not policy.follows_risks:
        return ()
    # Two actions' risks cross only if each is the better one for one of the classes.
    differences = (one - other for one, other in combinations(policy.priced_losses.T, 2))
    candidates = [
        math.log(abs(second)) - math.log(abs(first))
        for first, second in differences
        if np.sign(first) * np.sign(second) < 0
    ]
    if policy.confidence_level is not None and 0.5 < policy.confidence_level < 1:
        candidates += [
            float(special.logit(policy.confidence_level)),
            -float(special.logit(policy.confidence_level)),
        ]
    cuts = np.sort(candidates)
    cuts = cuts[np.diff(cuts, prepend=-np.inf) > _SAME_CUT]
    if not len(cuts):
        return ()
    # One point in each interval tells its action. It is off-centre, because the middle may be an exact tie.
    between = np.concatenate([cuts[:1] - 1, cuts[:-1] + 0.45 * np.diff(cuts), cuts[-1:] + 1])
    actions = policy.choose(Belief(-np.logaddexp(0, [-between, between]), np.zeros_like(between)))
    return tuple(
        OddsCut(float(cut), int(below), int(above))
        for cut, below, above in zip(cuts, actions[:-1], actions[1:], strict=True)
        if below != above
    )


def cuts_at_thresholds(line: AxisRule, cuts: tuple[OddsCut, ...]) -> list[tuple[OddsCut | None, bool]]:
    """Match each threshold along x to the cut that the posterior odds pass there.

    Returns
    -------
    list of (OddsCut or None, bool)
        For each threshold, its cut and whether the odds jump past that instead of crossing it smoothly. The cut is None
        if they jump past several at once.
    """
    at = np.array([threshold.at for threshold in line.thresholds])
    step = 0.5 if line.is_discrete else 2 * smallest_step(at)
    with np.errstate(invalid="ignore"):
        first, second = line.belief(np.concatenate([at - step, at + step])).log_posteriors
        sides = (first - second).reshape(2, -1)  # the log odds just left and just right of each threshold
    found: list[tuple[OddsCut | None, bool]] = []
    for threshold, (left, right) in zip(line.thresholds, sides.T.tolist(), strict=True):
        matching = [cut for cut in cuts if {cut.below, cut.above} == {threshold.below, threshold.above}]
        # A confidence band can have one action on both sides. The side that is not rejected tells which edge.
        outside = right if threshold.below == line.policy.reject else left
        cut = None
        if matching:
            cut = matching[-1] if outside > 0 else matching[0]
        is_continuous = abs(left - right) < _LEAST_JUMP
        found.append((cut, not is_continuous))
    return found


def odds_at_thresholds(line: Rule1D) -> tuple[OddsCut, ...]:
    """Return the odds at each threshold of a line along which they only rise or fall, in the order of `odds_cuts`."""
    first, second = line.belief(np.array([each.at for each in line.thresholds])).log_posteriors
    pairs = list(zip((first - second).tolist(), line.thresholds, strict=True))
    if line.left_to_right[1] == 0:
        return tuple(OddsCut(log_odds, each.below, each.above) for log_odds, each in pairs)
    return tuple(OddsCut(log_odds, each.above, each.below) for log_odds, each in reversed(pairs))
