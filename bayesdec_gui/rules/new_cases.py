"""Applies a rule to new cases, and counts the ways in which they are unlike those that it was made for."""

import math
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bayesdec_gui.model.likelihoods.features import Columns, Feature, Regression
from bayesdec_gui.model.likelihoods.gaussian import Gaussian
from bayesdec_gui.model.likelihoods.scores import Scores
from bayesdec_gui.rules.batch import Decisions, decide_with_room, with_places
from bayesdec_gui.rules.policy import UNKNOWN_LOSS
from bayesdec_gui.rules.rule import Rule
from bayesdec_gui.util.arrays import Bools, Floats
from bayesdec_gui.util.checks import LARGEST

_ROUNDING = 1e-6  # by which a probability may pass 1
_FAR = 5.0  # standard deviations, or the quantile that is as far out in another family


class Range(NamedTuple):
    """Holds the range of a number that a rule was made for."""

    low: float
    high: float
    margin: float = 0.0
    """How far beyond either end a value may lie without surprise, as the odd new case will."""

    def count_outside(self, x: Floats, margin: float = 0.0) -> int:
        """Count the values that lie more than `margin` beyond an end."""
        return int(np.count_nonzero((x < self.low - margin) | (x > self.high + margin)))


def known_range(feature: Feature, name: str) -> Range:
    """Return the values of a numeric variable that a feature was made for."""
    if isinstance(feature, Scores) and feature.scale in ("probability", "log-probability"):
        return Range(0.0, 1.0, _ROUNDING) if feature.scale == "probability" else Range(-math.inf, 0.0, _ROUNDING)
    if isinstance(feature, Regression) and (corners := feature.corners_of(name)):
        low, high = corners[0], corners[-1]
        # A curve is level beyond its ends, so the odd value from a long tail does no harm.
        return (
            Range(0.0, 1.0, _ROUNDING)
            if 0 <= low < high <= 1 and name == feature.names[0]
            else Range(low, high, 10 * (high - low))
        )
    if isinstance(feature, Scores | Regression):
        span = feature.span if isinstance(feature, Scores) else feature.span_of(name)
        if span is None or (isinstance(feature, Scores) and len(feature.names) > 1):
            return Range(-math.inf, math.inf)
        return Range(*span, margin=span[1] - span[0])
    if isinstance(feature, Gaussian):  # far quicker than making a density for each class
        j = feature.names.index(name)
        normals = [normal for each in feature.per_class for normal in each.normals]
        ends = [normal.mean[j] + side * normal.sds[j] for normal in normals for side in (-_FAR, _FAR)]
    else:
        parts = [part for density in feature.densities(name, {}) for _, part in density.parts]
        ends = [end for part in parts for end in part.quantiles(np.array([-_FAR, _FAR]))]
    return Range(float(min(ends)), float(max(ends)))


class NewCases:
    """Decides new cases a batch at a time, and keeps count of their missing and unfamiliar values.

    Parameters
    ----------
    rule : Rule
        The rule to apply.
    if_unobserved : str or None
        The action for a case with nothing observed. With None, the priors decide it.
    """

    def __init__(self, rule: Rule, if_unobserved: str | None = None) -> None:
        self.rule = rule
        self.action_if_unobserved = rule.action_if_unobserved(if_unobserved)
        self.total = self.incomplete = self.unobserved = 0
        """How many cases there were in all, with some value missing, and with no evidence at all."""
        self.missing = Counter[str]()
        """How many values of each variable that has a column were missing."""
        self.unknown_losses = 0
        """How many cases got no action, because their own losses could not be worked out."""
        self._if_unobserved = if_unobserved
        self._ranges: dict[str, Range] = {}
        self._outside, self._far_outside = Counter[str](), Counter[str]()

    def decide(self, columns: Columns, weights: Floats | None = None) -> Decisions:
        """Decide one batch, whose cases compete for any places, and add it to the counts."""
        return with_places(self.rule, self.decide_with_room(columns), columns, weights)

    def decide_with_room(self, columns: Columns) -> Decisions:
        """Decide a batch as if there were a place for every case, and add it to the counts."""
        size, columns = len(next(iter(columns.values()))), dict(columns)
        is_observed: dict[str, Bools | bool] = {}
        for name in (each.name for each in self.rule.model.variables if each.name in columns):
            x = columns[name]
            low, high = x.min(initial=math.inf), x.max(initial=-math.inf)
            has_gaps = math.isnan(low)  # one NaN makes the minimum NaN
            is_observed[name] = ~np.isnan(x) if has_gaps else True
            if has_gaps:
                self.missing[name] += size - int(np.count_nonzero(is_observed[name]))
                low, high = np.fmin.reduce(x), np.fmax.reduce(x)
            if not self.rule.model.variable(name).outcomes and low <= high:
                self._count_unfamiliar(name, x, np.array([low, high]))
                if max(-low, high) > LARGEST:
                    columns[name] = x.clip(-LARGEST, LARGEST)
        decisions = decide_with_room(self.rule, columns, size)
        self.total += size
        if self.rule.policy.losses.per_case:
            self.unknown_losses += int(np.count_nonzero(decisions._chosen == UNKNOWN_LOSS))
        if all(each is True for each in is_observed.values()) and len(is_observed) == len(self.rule.model.variables):
            return decisions
        is_complete = np.logical_and.reduce([np.broadcast_to(x, size) for x in (True, *is_observed.values())])
        self.incomplete += size - int(is_complete.sum())
        unobserved = ~np.broadcast_to(self.rule.model.has_evidence(is_observed), size)
        unobserved = unobserved & (decisions._chosen >= 0)
        self.unobserved += int(np.count_nonzero(unobserved))
        if self._if_unobserved is None and self.rule.policy.goes_beyond_evidence:  # so no one action suits them all
            return decisions
        chosen = np.where(unobserved, np.int32(self.action_if_unobserved), decisions._chosen)
        return replace(decisions, _chosen=chosen, _is_dictated=None if self._if_unobserved is None else unobserved)

    def _count_unfamiliar(self, name: str, x: Floats, extremes: Floats) -> None:
        if name not in self._ranges:
            known = known_range(self.rule.model.feature_of(name), name)
            # A long tail in the data may reach further than the model that was fitted to them.
            low, high = self.rule.column_summary(name).range or known[:2]
            self._ranges[name] = known._replace(low=min(low, known.low), high=max(high, known.high))
        known = self._ranges[name]
        if not known.count_outside(extremes):
            return
        self._outside[name] += known.count_outside(x)
        self._far_outside[name] += known.count_outside(x, known.margin)

    @property
    def unfamiliar(self) -> list[tuple[str, int, Range]]:
        """The name, count outside and range of each number that has any value far outside, or most outside."""
        return [
            (name, count, self._ranges[name])
            for name, count in self._outside.items()
            if self._far_outside[name] or count > (self.total - self.missing[name]) / 2
        ]
