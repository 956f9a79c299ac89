"""The decision rule of a logistic model along one of its inputs, or over two, with the others held fixed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from bayesdec_gui.model.likelihoods.features import Feature, Regression, Values, Variable
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.rules.rule_2d import Rule2D
from bayesdec_gui.util.arrays import Floats, Ints

_OUTWARD = np.geomspace(0.02, 1e6, 40)  # distances beyond the plotted span at which to scan, in widths of that span


def _columns(held: Mapping[str, float], feature: Regression) -> dict[str, Floats]:
    """Return a single value for each of the model's inputs: the held one, or else NaN."""
    return {name: np.array(held.get(name, np.nan)) for name in feature.names}


@dataclass(frozen=True, eq=False)
class LogisticRule1D(Rule1D):
    """Finds the thresholds along one input of a logistic model, which cannot say how probable a region is."""

    feature: Regression
    held: Mapping[str, float]
    """The values of the other inputs."""

    @property
    def has_masses(self) -> bool:
        return False

    @property
    def central_range(self) -> tuple[float, float]:
        return self.feature.span_of(self.name)

    @property
    def left_to_right(self) -> Ints:
        logs = self.log_likelihoods(np.array(self.central_range))
        return np.argsort(logs[:, 1] - logs[:, 0], kind="stable")

    @cached_property
    def scan(self) -> Floats:
        low, high = self.central_range
        distances = 8 * self.spread * _OUTWARD  # the span is 8 spreads wide
        inside = np.linspace(low, high + 0.01 * self.spread, 60)  # off-centre, so as not to hit a round threshold
        scan = np.concatenate([low - distances[::-1], inside, high + distances])
        return np.union1d(scan, corners) if (corners := self.feature.corners_of(self.name)) else scan

    def log_likelihoods(self, x: Floats) -> Floats:
        return self.feature.log_likelihood(_columns(self.held, self.feature) | {self.name: x})

    def joint_mass(self, low: Floats, high: Floats) -> Floats:
        return np.full((len(self.log_priors), len(low)), np.nan)

    def with_feature(self, feature: Feature) -> Self:
        assert isinstance(feature, Regression)
        return replace(self, feature=feature.named(self.feature.names))


@dataclass(frozen=True, eq=False)
class LogisticRule2D(Rule2D):
    """Gives the posteriors over two inputs of a logistic model. It has no densities, and so no `terms`."""

    feature: Regression
    held: Mapping[str, float]
    """The values of the other inputs."""

    def log_likelihoods(self, x: Floats, y: Floats) -> Floats:
        shown = dict(zip(self.names, (x, y), strict=True))
        return self.feature.log_likelihood(_columns(self.held, self.feature) | shown)


def table_along(feature: Regression, variable: Variable, held: Mapping[str, float]) -> Values:
    """Return the likelihoods of the outcomes of one of the model's categorical inputs, with the others held."""
    codes = np.arange(len(variable.outcomes), dtype=float)
    likelihoods = np.exp(feature.log_likelihood(_columns(held, feature) | {variable.name: codes}))
    return Values(variable.name, variable.outcomes, tuple(map(tuple, likelihoods.tolist())))
