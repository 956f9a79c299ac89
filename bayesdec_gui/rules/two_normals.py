"""The regions of two normal classes, from the roots of a quadratic."""

import math
from collections.abc import Callable

import numpy as np

from bayesdec_gui.model.likelihoods.continuous import Normal
from bayesdec_gui.rules.bayes import Belief
from bayesdec_gui.rules.boundaries import Segments
from bayesdec_gui.rules.crossings import snap_to_round_number
from bayesdec_gui.rules.odds import odds_cuts
from bayesdec_gui.rules.policy import Policy
from bayesdec_gui.util.arrays import Floats

_PROBE = 1e-9  # how far to each side a root is checked, in standard deviations
_FARTHEST = 100  # in standard deviations; means or roots further apart are left to the general search


def solve_two_normals(
    one: Normal, other: Normal, log_odds: float, policy: Policy, belief: Callable[[Floats], Belief], scan: Floats
) -> Segments | None:
    """Return the intervals of constant action, or None if the general search must find them.

    `log_odds` is the log prior odds of `one` against `other`, and `belief` gives the posteriors at any x. The roots are
    accepted only if deciding beside each of them, and at the points of `scan`, agrees. That can fail near a tie.
    """
    # With z the first class's standard score, the log odds are a·z² + b·z + c.
    ratio, shift = one.sd / other.sd, (one.mean - other.mean) / other.sd
    if not (1e-3 < ratio < 1e3 and abs(shift) < _FARTHEST and math.isfinite(log_odds)):
        return None
    a, b, c = (ratio - 1) * (ratio + 1) / 2, ratio * shift, shift * shift / 2 - math.log(ratio) + log_odds
    roots = []
    for cut in odds_cuts(policy):
        discriminant = b * b - 4 * a * (c - cut.log_odds)
        if discriminant > 0:
            # This form of the quadratic formula never subtracts nearly equal numbers.
            q = -(b + math.copysign(math.sqrt(discriminant), b)) / 2
            roots.append((c - cut.log_odds) / q)
            if a:
                roots.append(q / a)
    z = np.sort(roots)
    if not len(z) or np.abs(z).max() > _FARTHEST:
        return None
    rounding_error = 1e-15 * (abs(one.mean) + one.sd * (1 + np.abs(z)))
    cuts = snap_to_round_number(one.mean + one.sd * z, rounding_error)
    points = np.concatenate([cuts - _PROBE * one.sd, cuts + _PROBE * one.sd, scan])
    chosen = policy.choose(belief(points))
    actions = np.append(chosen[0], chosen[len(z) : 2 * len(z)])  # left of the first cut, then right of each cut
    on_a_cut = np.abs(points[:, None] - cuts).min(axis=1) < _PROBE * one.sd / 2
    every_cut_changes_action = np.diff(actions).all()
    probes_avoid_cuts = not on_a_cut[: 2 * len(z)].any()
    points_agree = (on_a_cut | (chosen == actions[np.searchsorted(cuts, points)])).all()
    if not (every_cut_changes_action and probes_avoid_cuts and points_agree):
        return None
    return Segments(np.zeros(len(actions), np.intp), np.append(-np.inf, cuts), np.append(cuts, np.inf), actions)
