"""Chooses the scale and the range of an axis that shows one of the scenario's variables, or a posterior."""

from collections.abc import Sequence

import numpy as np

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.analysis.figures import trial_on_line
from bayesdec_gui.display.charts.marks import Range
from bayesdec_gui.display.charts.scales import Scale, ScaleChoice, chosen_scale
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.rules.density_rule import DensityRule
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.rules.score_rule import ScoreRule
from bayesdec_gui.util.arrays import Floats

_NEAR_AN_END = 0.03  # of a linear axis, within which nothing can be read
_SHARES = np.array([0.005, 0.16, 0.5, 0.84, 0.995])
_NORMAL_SCORES = np.array([-3.0, -1.0, 0.0, 1.0, 3.0])  # the like of those shares, for a model
_FARTHEST_LOG_ODDS = 6  # powers of ten
_MOST_DECADES = 8


def is_extreme(probabilities: Sequence[float] | Floats) -> bool:
    """Return whether some probability is too near 0 or 1 to be read on a linear axis."""
    return any(0 < min(p, 1 - p) < _NEAR_AN_END for p in probabilities)


def probability_range(probabilities: Sequence[float] | Floats) -> Range:
    """Return a range for a log-odds axis that reaches well past these probabilities, and from 0.01 to 0.99 at least."""
    at = Scale.LOG_ODDS.positions([p for p in probabilities if 0 < p < 1])
    return Scale.LOG_ODDS.range_of_values((at.min(initial=-1) - 1.1, min(at.max(initial=1) + 1.1, 15)))


def _quantiles(rule: AxisRule) -> Floats | None:
    """Return five quantiles of each class, from the far left to the far right, or None if no log axis could apply."""
    if isinstance(rule, DensityRule) and not rule.is_discrete:
        if all(each.support[0] >= 0 for each in rule.components):
            return np.array([each.quantiles(_NORMAL_SCORES) for each in rule.components])
    elif isinstance(rule, ScoreRule) and rule.ranking is not None:
        sign = -1 if rule.feature.lower else 1
        by_class = [each.values for each in rule.ranking.by_class if len(each.values)]
        if rule.domain == (0, 1) or all(min(sign * x[0], sign * x[-1]) > 0 for x in by_class):
            return np.sort([sign * x[(_SHARES * len(x)).astype(int)] for x in by_class])
    elif isinstance(rule, ScoreRule) and rule.domain == (0, 1):
        return np.array([[0.001, 0.16, 0.5, 0.84, 0.999]])
    return None


def scale_of(rule: AxisRule, choice: ScaleChoice) -> Scale:
    """Return the scale for the axis along a rule.

    Left open, it is log odds for scores that crowd near 0 or 1 or are cut there, and log for a positive quantity of
    which some class lies squeezed against 0.
    """
    if choice == "linear" or (quantiles := _quantiles(rule)) is None:
        return Scale.LINEAR
    medians = quantiles[:, 2]
    if rule.domain == (0, 1):
        return chosen_scale(choice, Scale.LOG_ODDS, is_extreme([*medians, *(each.at for each in rule.thresholds)]))
    return chosen_scale(choice, Scale.LOG, 0 < medians.min() < _NEAR_AN_END * quantiles.max())


def default_range(analysis: Analysis, rule: AxisRule, scale: Scale = Scale.LINEAR) -> Range:
    """Return the default range to plot, which holds nearly all cases of each class.

    It is widened to the observation and the user's own threshold, unless they are so far out that they would dwarf it.
    """
    if not isinstance(rule, Rule1D):
        return -0.5, len(rule.outcomes) - 0.5
    markers = [
        analysis.scenario.observation.get(rule.name),
        analysis.scenario.trial_threshold if trial_on_line(analysis) else None,
    ]
    low, high = rule.central_range
    if scale is not Scale.LINEAR:
        low, high = _central_positions(rule, scale)
        markers += [each.at for each in rule.thresholds]
    reach = 1.5 * (high - low)
    at = scale.positions([x for x in markers if isinstance(x, float) and scale.can_show((x, x))]).tolist()
    near = [x for x in at if low - reach < x < high + reach]
    low, high = min([low, *near]), max([high, *near])
    least_margin = 0.7 if rule.is_discrete else 0.0  # room for the bars at each end
    margin = max(0.03 * (high - low), least_margin)
    return scale.range_of_values((low - margin, high + margin))


def _central_positions(rule: Rule1D, scale: Scale) -> Range:
    """Return the part of a log or log-odds axis that holds nearly all cases."""
    quantiles = _quantiles(rule)
    assert quantiles is not None
    low, high = scale.range_of_positions((quantiles.min(), quantiles.max()))
    if scale is Scale.LOG_ODDS:
        return min(max(low, -_FARTHEST_LOG_ODDS), -1), max(min(high, _FARTHEST_LOG_ODDS), 1)
    return min(max(low, high - _MOST_DECADES), high - 0.1), high
