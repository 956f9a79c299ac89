"""The regions of two normal classes, from the roots of a quadratic."""

import math
from collections.abc import Callable

import numpy as np

from bayesdec_gui.core.decision.bayes import Belief
from bayesdec_gui.core.decision.boundaries import Segments
from bayesdec_gui.core.decision.crossings import plainest_within
from bayesdec_gui.core.decision.odds import odds_cuts
from bayesdec_gui.core.decision.policy import Policy
from bayesdec_gui.core.model.likelihoods.continuous import Normal
from bayesdec_gui.core.util.arrays import Floats

_PROBE = 1e-9  # in standard deviations
_FARTHEST = 100


def solve_two_normals(
    one: Normal, other: Normal, log_odds: float, policy: Policy, belief: Callable[[Floats], Belief], scan: Floats
) -> Segments | None:
    """None unless deciding at the scan's points and beside each root bears it out, as it does away from ties."""
    # With z the first class's standard score, the log odds are a·z² + b·z + c.
    ratio, shift = one.sd / other.sd, (one.mean - other.mean) / other.sd
    if not (1e-3 < ratio < 1e3 and abs(shift) < _FARTHEST and math.isfinite(log_odds)):
        return None
    a, b, c = (ratio - 1) * (ratio + 1) / 2, ratio * shift, shift * shift / 2 - math.log(ratio) + log_odds
    roots = []
    for cut in odds_cuts(policy):
        if (discriminant := b * b - 4 * a * (c - cut.log_odds)) > 0:
            half = -(b + math.copysign(math.sqrt(discriminant), b)) / 2
            roots += [(c - cut.log_odds) / half, *([half / a] if a else [])]
    z = np.sort(roots)
    if not len(z) or np.abs(z).max() > _FARTHEST:
        return None
    cuts = plainest_within(one.mean + one.sd * z, 1e-15 * (abs(one.mean) + one.sd * (1 + np.abs(z))))
    points = np.concatenate([cuts - _PROBE * one.sd, cuts + _PROBE * one.sd, scan])
    chosen = policy.choose(belief(points))
    actions, stretch = np.append(chosen[0], chosen[len(z) : 2 * len(z)]), np.searchsorted(cuts, points)
    on_a_cut = np.abs(points[:, None] - cuts).min(axis=1) < _PROBE * one.sd / 2
    if (
        not np.diff(actions).all()
        or on_a_cut[: 2 * len(z)].any()
        or not (on_a_cut | (chosen == actions[stretch])).all()
    ):
        return None
    return Segments(np.zeros(len(actions), np.intp), np.append(-np.inf, cuts), np.append(cuts, np.inf), actions)
