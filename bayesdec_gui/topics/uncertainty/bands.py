"""Finds a credible interval for each threshold of a rule, by solving the rule under many draws of its inputs."""

import numpy as np

from bayesdec_gui.evaluation.resampling import Interval, intervals_among
from bayesdec_gui.rules.policy import IMPOSSIBLE
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.topics.uncertainty.draws import Draws, UncertainCase
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.progress import Progress, with_progress

_RULES = 2**11  # draws whose thresholds are solved
_SCAN_POINTS = 120
_BISECTIONS = 24


def _scan(line: Rule1D) -> Floats:
    """Return points that cover the line, and that lie on both sides of each threshold."""
    low, high = line.central_range
    steps = line.spread * np.geomspace(1e-3, 30, 12)
    near = [each.at + side * steps for each in line.thresholds for side in (-1, 1)]
    x = np.concatenate([line.scan[:: max(len(line.scan) // _SCAN_POINTS, 1)], np.linspace(low, high, 40), *near])
    return np.unique((np.round(x) if line.is_discrete else x).clip(*line.domain))


def bands_of(line: Rule1D, case: UncertainCase, progress: Progress) -> list[Interval]:
    """Return the middle 95% of each threshold's positions over the draws."""
    draws, x = case.draw(_RULES, 0), _scan(line)
    logs = line.log_likelihoods(x)
    actions = np.array([case.best_actions(draws, logs[:, [i]]) for i in with_progress(range(len(x)), progress)]).T
    draw, step = np.nonzero(actions[:, 1:] != actions[:, :-1])
    below = actions[draw, step]
    ends = _bisected(line, case, draws.take(draw), below, x[step], x[step + 1])
    rules: list[list[tuple[float, int]]] = [[] for _ in range(_RULES)]  # each region's upper end and action
    for i, end, action in zip(draw.tolist(), ends.tolist(), below.tolist(), strict=True):
        rules[i].append((end, action))
    for rule, last in zip(rules, actions[:, -1].tolist(), strict=True):
        rule.append((np.inf, last))
    return intervals_among(line, [[region for region in rule if region[1] != IMPOSSIBLE] for rule in rules])


def _bisected(line: Rule1D, case: UncertainCase, draws: Draws, below: Ints, low: Floats, high: Floats) -> Floats:
    """Return where each draw's action stops being `below`, between `low` and `high`."""
    for _ in range(_BISECTIONS if len(low) else 0):
        middle = np.floor((low + high) / 2) if line.is_discrete else (low + high) / 2
        is_below = case.best_actions(draws, line.log_likelihoods(middle)) == below
        low, high = np.where(is_below, middle, low), np.where(is_below, high, middle)
    return (low + high) / 2
