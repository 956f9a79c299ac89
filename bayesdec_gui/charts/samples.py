"""A rule evaluated at the points that a chart will draw."""

import math
from functools import cached_property

import numpy as np

from bayesdec_gui.charts.marks import Range
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.core.decision.axis_rule import AxisRule
from bayesdec_gui.core.decision.bayes import bayes_update
from bayesdec_gui.core.decision.rule_1d import Rule1D
from bayesdec_gui.core.util.arrays import Floats, Ints

_POINTS = 400
_MOST_BARS = 90


class Samples:
    """Series × points. A quantity that is undefined at an impossible point is NaN there."""

    def __init__(self, rule: AxisRule, x: Floats) -> None:
        self.rule, self.x = rule, x
        self._logs = rule.log_likelihoods(x)
        self._belief = bayes_update(rule.log_priors[:, None], self._logs)

    @cached_property
    def likelihoods(self) -> Floats:
        return np.exp(np.minimum(self._logs, 300))

    @cached_property
    def joint(self) -> Floats:
        return self.rule.priors[:, None] * self.likelihoods

    @cached_property
    def posteriors(self) -> Floats:
        return np.where(self._belief.log_evidence > -np.inf, self._belief.posteriors, np.nan)

    @cached_property
    def risks(self) -> Floats:
        return self.rule.policy.risks(self.posteriors)

    @cached_property
    def actions(self) -> Ints:
        return self.rule.policy.choose(self._belief)

    @cached_property
    def stretches(self) -> list[tuple[float, float, int]]:
        """The low end, high end and action of each decision region."""
        return [(region.low, region.high, region.action) for region in self.rule.regions]

    def between(self, low: float, high: float) -> slice:
        return slice(self.x.searchsorted(low, "left"), self.x.searchsorted(high, "right"))


def shows_bars(rule: AxisRule, x_range: Range) -> bool:
    return bool(rule.outcomes) or (rule.is_discrete and x_range[1] - x_range[0] <= _MOST_BARS)


def home_range(analysis: Analysis, rule: AxisRule) -> Range:
    """The bulk of the classes, widened to the user's own markers unless they would dwarf it."""
    if not isinstance(rule, Rule1D):
        return -0.5, len(rule.outcomes) - 0.5
    low, high = rule.bulk
    reach = 1.5 * (high - low)
    markers = [analysis.scenario.observation.get(rule.name), analysis.trial and analysis.trial.at]
    near = [x for x in markers if isinstance(x, float) and low - reach < x < high + reach]
    low, high = min([low, *near]), max([high, *near])
    margin = max(0.03 * (high - low), 0.7 * rule.is_discrete)
    return low - margin, high + margin


def points_in(rule: AxisRule, x_range: Range, extra: list[float]) -> Floats:
    """Evenly spaced points, plus those that show each narrow feature and end each region exactly."""
    if not isinstance(rule, Rule1D):
        return np.arange(len(rule.outcomes), dtype=float)
    low, high = x_range
    if shows_bars(rule, x_range):
        return np.arange(math.floor(low), math.ceil(high) + 1, dtype=float)
    special = np.concatenate([rule.scan, [each.at for each in rule.thresholds], extra])
    x = np.concatenate([np.linspace(low, high, _POINTS), special[(special > low) & (special < high)]])
    x = x.clip(*rule.domain)
    return np.unique(np.round(x) if rule.is_discrete else x)


def height_of(x: Floats, curves: Floats) -> float:
    """The height that shows the curves, cutting off a pole or a needle that would flatten all else."""
    highest = curves.max(axis=0)
    even = np.interp(np.linspace(x[0], x[-1], 200), x, highest)
    usual = 2.5 * float(np.partition(even, -4)[-4])
    return min(float(highest.max()), usual if usual > 1e-4 * even.max() else math.inf)
