"""Chooses the points that a chart along one variable draws, and evaluates the rule there."""

import math
from functools import cached_property

import numpy as np

from bayesdec_gui.display.charts.marks import Range
from bayesdec_gui.display.charts.scales import Scale
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.rules.bayes import Belief, bayes_update
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.util.arrays import Floats, Ints, distinct

_POINTS = 400
_MOST_BARS = 90
_LARGEST_LOG_LIKELIHOOD = 300  # keeps an infinite density, and its products with the losses, finite


class Samples:
    """Holds a rule's likelihoods, posteriors, risks and actions at the points `x`, which are in rising order.

    On a log `scale` the densities are those of ln x, so that an area on the plot is still a probability.
    """

    def __init__(self, rule: AxisRule, x: Floats, scale: Scale = Scale.LINEAR) -> None:
        self.rule, self.x, self._scale = rule, x, scale
        self._log_likelihoods = rule.log_likelihoods(x)

    @cached_property
    def _belief(self) -> Belief:
        return bayes_update(self.rule.log_priors[:, None], self._log_likelihoods)

    @cached_property
    def likelihoods(self) -> Floats:
        """p(x|C), as classes × points."""
        likelihoods = np.exp(np.minimum(self._log_likelihoods, _LARGEST_LOG_LIKELIHOOD))
        return likelihoods * self.x if self._scale is Scale.LOG and self.rule.has_densities else likelihoods

    @cached_property
    def joint(self) -> Floats:
        """p(x|C) P(C), as classes × points."""
        return self.rule.priors[:, None] * self.likelihoods

    @cached_property
    def posteriors(self) -> Floats:
        """P(C|x), as classes × points. It is NaN at an impossible point."""
        return np.where(self._belief.log_evidence > -np.inf, self._belief.posteriors, np.nan)

    @cached_property
    def risks(self) -> Floats:
        """R(α|x), as actions × points. It is NaN at an impossible point."""
        return self.rule.policy.risks(self.posteriors)

    @cached_property
    def actions(self) -> Ints:
        """The index of the action at each point, or −1 at an impossible one."""
        return self.rule.actions_at(self.x, self._belief)

    @cached_property
    def regions(self) -> list[tuple[float, float, int]]:
        """The low end, high end and action of each decision region."""
        return [(region.low, region.high, region.action) for region in self.rule.regions]

    def between(self, low: float, high: float) -> slice:
        """Return the slice of the points from `low` to `high`, both included."""
        return slice(self.x.searchsorted(low, "left"), self.x.searchsorted(high, "right"))


def shows_bars(rule: AxisRule, x_range: Range) -> bool:
    """Return whether to draw bars rather than curves, as for named outcomes and for a short range of counts."""
    return bool(rule.outcomes) or (rule.is_discrete and x_range[1] - x_range[0] <= _MOST_BARS)


def points_in(rule: AxisRule, x_range: Range, extra: list[float], scale: Scale) -> Floats:
    """Return the sorted x values to draw over `x_range`.

    Bars get every outcome or whole number. Curves get evenly spaced points, plus those that show each narrow peak, the
    thresholds and the `extra` ones. A jump gets a point on each side and none on it, where two pieces of a mixture
    that meet would both count.
    """
    if not isinstance(rule, Rule1D):
        return np.arange(len(rule.outcomes), dtype=float)
    low, high = x_range
    if shows_bars(rule, x_range):
        return np.arange(math.floor(low), math.ceil(high) + 1, dtype=float)
    special = np.concatenate([rule.scan, [each.at for each in rule.thresholds], extra])
    x = np.concatenate([scale.spaced(x_range, _POINTS), special[(special > low) & (special < high)]])
    if rule.is_discrete:  # so that the lines reach the plot's edges
        x = np.append(x, [math.floor(low), math.ceil(high)])
    x = x.clip(*rule.domain)
    if len(breaks := rule.breaks):
        x = x[breaks.take(breaks.searchsorted(x), mode="clip") != x]
    return distinct(np.round(x) if rule.is_discrete else x)


def axis_height(x: Floats, curves: Floats) -> float:
    """Return the top of a y axis for `curves` (series × points), cutting off a spike that would flatten the rest."""
    highest = curves.max(axis=0)
    resampled = np.interp(np.linspace(x[0], x[-1], 200), x, highest)
    # A spike covers under 2% of the width, so the fourth highest of 200 evenly spaced values is not part of one.
    ceiling = 2.5 * float(np.partition(resampled, -4)[-4])
    return min(float(highest.max()), ceiling if ceiling > 1e-4 * resampled.max() else math.inf)
