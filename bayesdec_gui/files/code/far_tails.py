"""Finds the changes of action that lie too far out for a rule's own search, which follows where its cases fall.

A heavier tail wins in the end, however late. No case is expected there, but exported code must still follow `decide`.
"""

from typing import NamedTuple

import numpy as np

from bayesdec_gui.rules.adjustment import Cuts
from bayesdec_gui.rules.boundaries import find_segments
from bayesdec_gui.rules.case import loses_precision
from bayesdec_gui.rules.density_rule import DensityRule
from bayesdec_gui.rules.policy import IMPOSSIBLE
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.util.checks import LARGEST

_POINTS = 500  # on each side, which is about five for each power of ten
_NO_CASES = 1e-9  # a probability


class Stretch(NamedTuple):
    """Holds an interval of a number, with its action."""

    low: float
    high: float
    action: int


def far_stretches(line: Rule1D) -> list[Stretch]:
    """Return the stretches that overrule a line's regions: its faded ties, and any changes beyond its scan."""
    if isinstance(line, ScoreRule):  # its cuts come from no search
        return []
    if isinstance(line.policy.adjustment, Cuts):  # nor do these, but they also span what no class can produce
        found = find_segments(lambda _, at: line.belief(at), line.policy, line.scan[None], line.is_discrete)
        every = map(Stretch, found.low.tolist(), found.high.tolist(), found.action.tolist())
        return [each for each in every if each.action == IMPOSSIBLE]
    first, last = float(line.scan[0]), float(line.scan[-1])
    distances = np.append(0.0, np.geomspace(max(last - first, 1 / LARGEST) / 10, LARGEST, _POINTS))
    stretches = _faded_ties(line)
    for x, start, end in ((first - distances[::-1], -np.inf, first), (last + distances, last, np.inf)):
        x = np.round(x) if line.is_discrete else x
        with np.errstate(all="ignore"):
            belief = line.belief(x)
            actions = line.policy.choose(belief)
        is_decided = (actions != IMPOSSIBLE) & ~loses_precision(belief) & (np.abs(x) < LARGEST)
        if len(set(actions[is_decided])) > 1:
            scan = x[None, is_decided]
            found = find_segments(lambda _, at: line.belief(at), line.policy, scan, line.is_discrete, keep_noise=True)
            lows, highs = found.low.clip(start, end).tolist(), found.high.clip(start, end).tolist()
            stretches += map(Stretch, lows, highs, found.action.tolist())
    return stretches


def _faded_ties(line: Rule1D) -> list[Stretch]:
    """Return the stretches in which cases do fall, and `decide` finds a tie though one action is ahead in theory."""
    if not isinstance(line, DensityRule) or line.is_discrete:
        return []
    found = find_segments(lambda _, at: line.belief(at), line.policy, line.scan[None])
    ties = []
    for stretch in map(Stretch, found.low.tolist(), found.high.tolist(), found.action.tolist()):
        for region in (each for each in line.regions if each.action != stretch.action != IMPOSSIBLE):
            low, high = max(stretch.low, region.low), min(stretch.high, region.high)
            if low < high and line.joint_mass(np.array([low]), np.array([high])).sum() > _NO_CASES:
                ties.append(Stretch(low, high, stretch.action))
    return ties
