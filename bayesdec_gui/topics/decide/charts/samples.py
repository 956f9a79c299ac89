"""Chooses the points that a chart along one variable draws, and evaluates the rule there."""

import math
from functools import cached_property

import numpy as np

from bayesdec_gui.display.charts.marks import Range
from bayesdec_gui.display.charts.scales import Scale
from bayesdec_gui.rules.axis_rule import AxisRule
from bayesdec_gui.rules.density_rule import DensityRule
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.rules.scan import scan_points
from bayesdec_gui.util.arrays import Floats, Ints, blocks, distinct, product, rows_above

_POINTS = 400
_EVENLY = np.linspace(0, 1, 200)
_MOST_BARS = 90
_FEW_CLASSES = 24
_UNLIKELY = 1e-35  # a posterior that is lost in the rounding of all but the smallest risks
_LEAST_LOG = -746.0  # whose exponential is 0
_LEAST_EVIDENCE, _MOST_EVIDENCE = 1e-30, 1e30  # between these, posteriors keep their digits without logarithms
_LARGEST_LOG_LIKELIHOOD = 300  # keeps an infinite density, and its products with the losses, finite


class Samples:
    """Holds a rule's likelihoods, posteriors, risks and actions at the points `x`, which are in rising order.

    On a log `scale` the densities are those of ln x, so that an area on the plot is still a probability.
    """

    def __init__(self, rule: AxisRule, x: Floats, scale: Scale = Scale.LINEAR) -> None:
        self.rule, self.x, self._scale = rule, x, scale

    def with_points(self, new: Floats) -> "Samples":
        """Return the samples with some more points, which are in rising order. What is slow is not computed again."""
        at, added = self.x.searchsorted(new), Samples(self.rule, new, self._scale)
        merged = Samples(self.rule, np.insert(self.x, at, new), self._scale)
        merged.likelihoods = _with_columns(self.likelihoods, at, added.likelihoods)
        return merged

    def under(self, rule: AxisRule) -> "Samples":
        """Return the samples of another rule with the same likelihoods."""
        other = Samples(rule, self.x, self._scale)
        other.likelihoods = self.likelihoods
        return other

    @cached_property
    def likelihoods(self) -> Floats:
        """p(x|C), as classes × points."""
        likelihoods = np.minimum(self.rule.log_likelihoods(self.x), _LARGEST_LOG_LIKELIHOOD)
        for block in blocks(len(self.x), len(likelihoods)):
            part = likelihoods[:, block]
            values = np.exp(part[classes := rows_above(part, _LEAST_LOG)])
            part[:] = 0
            part[classes] = values
        if self._scale is Scale.LOG and self.rule.has_densities:
            likelihoods *= self.x
        return likelihoods

    @cached_property
    def joint(self) -> Floats:
        """p(x|C) P(C), as classes × points."""
        return self.rule.priors[:, None] * self.likelihoods

    @cached_property
    def posteriors(self) -> Floats:
        """P(C|x), as classes × points. It is NaN at an impossible point."""
        evidence = self.joint.sum(axis=0)
        is_plain = (evidence > _LEAST_EVIDENCE) & (evidence < _MOST_EVIDENCE)
        if is_plain.all():
            return self.joint / evidence
        posteriors, belief = self.joint / np.where(is_plain, evidence, 1.0), self.rule.belief(self.x[~is_plain])
        posteriors[:, ~is_plain] = np.where(belief.log_evidence > -np.inf, belief.posteriors, np.nan)
        return posteriors

    @cached_property
    def risks(self) -> Floats:
        """R(α|x), as actions × points. It is NaN at an impossible point."""
        losses = self.rule.policy.typical_losses
        if len(losses) <= _FEW_CLASSES:
            return self.rule.policy.risks(self.posteriors)
        risks, swamps_the_unlikely = np.empty((losses.shape[1], len(self.x))), 1e17 * _UNLIKELY * np.abs(losses).sum()
        for block in blocks(len(self.x), len(losses)):
            # The second floor only keeps out denormal numbers, which are a hundred times as slow.
            for floor in (_UNLIKELY, 1e-290):
                classes = rows_above(posteriors := self.posteriors[:, block], floor)
                risks[:, block] = found = product(losses[classes].T, posteriors[classes])
                if isinstance(classes, slice) or found.min() > swamps_the_unlikely:
                    break
        return risks

    @cached_property
    def actions(self) -> Ints:
        """The index of the action at each point, or −1 at an impossible one."""
        return self.rule.actions_at(self.x, self.rule.belief(self.x))

    @cached_property
    def regions(self) -> list[tuple[float, float, int]]:
        """The low end, high end and action of each decision region."""
        return [(region.low, region.high, region.action) for region in self.rule.regions]

    def between(self, low: float, high: float) -> slice:
        """Return the slice of the points from `low` to `high`, both included."""
        return slice(self.x.searchsorted(low, "left"), self.x.searchsorted(high, "right"))

    @cached_property
    def stretches(self) -> list[tuple[slice, int]]:
        """The points of each decision region, as `between` gives them, and its action."""
        lows, highs, actions = zip(*self.regions, strict=True) if self.regions else ((), (), ())
        starts, stops = self.x.searchsorted(lows, "left").tolist(), self.x.searchsorted(highs, "right").tolist()
        return [(slice(start, stop), a) for start, stop, a in zip(starts, stops, actions, strict=True)]


def _with_columns(values: Floats, at: Ints, added: Floats) -> Floats:
    """Return what `np.insert` would along the second axis, but several times as quickly."""
    places = at + np.arange(len(at))
    is_old = np.ones(values.shape[1] + len(at), bool)
    is_old[places] = False
    merged = values.take(is_old.cumsum() - 1, axis=1, mode="clip")
    merged[:, places] = added
    return merged


def shows_bars(rule: AxisRule, x_range: Range) -> bool:
    """Return whether to draw bars rather than curves, as for named outcomes and for a short range of counts."""
    return bool(rule.outcomes) or (rule.is_discrete and x_range[1] - x_range[0] <= _MOST_BARS)


def points_in(rule: AxisRule, x_range: Range, extra: list[float], scale: Scale) -> Floats:
    """Return the sorted x values to draw over `x_range`.

    Bars get every outcome or whole number. Curves get evenly spaced points, plus those that show each narrow peak and
    the `extra` ones. A jump gets a point on each side and none on it, where two pieces of a mixture that meet would
    both count.
    """
    if not isinstance(rule, Rule1D):
        return np.arange(len(rule.outcomes), dtype=float)
    low, high = x_range
    if shows_bars(rule, x_range):
        return np.arange(math.floor(low), math.ceil(high) + 1, dtype=float)
    if isinstance(rule, DensityRule) and len(rule.densities) > _FEW_CLASSES:
        scan = scan_points(rule.densities, stride=2)  # so many curves need no more, and `Tracer` adds any that they do
    else:
        scan = rule.scan
    special = np.concatenate([scan, extra])
    even = scale.spaced(x_range, _POINTS)
    if len(scan) > _POINTS:  # an even point adds nothing where the scan is closer on both sides of it
        counts = np.diff(scan.searchsorted(even))
        even = np.delete(even, 1 + ((counts[:-1] > 1) & (counts[1:] > 1)).nonzero()[0])
    x = np.concatenate([even, special[(special > low) & (special < high)]])
    if rule.is_discrete:  # so that the lines reach the plot's edges
        x = np.append(x, [math.floor(low), math.ceil(high)])
    x = x.clip(*rule.domain)
    if len(breaks := rule.breaks):
        x = x[breaks.take(breaks.searchsorted(x), mode="clip") != x]
    return distinct(np.round(x) if rule.is_discrete else x)


def axis_height(x: Floats, curves: Floats) -> float:
    """Return the top of a y axis for `curves` (series × points), cutting off a spike that would flatten the rest."""
    highest = curves.max(axis=0)
    resampled = np.interp(x[0] + (x[-1] - x[0]) * _EVENLY, x, highest)
    resampled.sort()
    # A spike covers under 2% of the width, so the fourth highest of 200 evenly spaced values is not part of one.
    ceiling = 2.5 * float(resampled[-4])
    return min(float(highest.max()), ceiling if ceiling > 1e-4 * resampled[-1] else math.inf)
