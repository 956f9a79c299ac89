"""The decision problem along one variable: a line of numbers, or a list of outcomes."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from bayesdec_gui.core.decision import boundaries
from bayesdec_gui.core.decision.policy import IMPOSSIBLE, Belief, Policy, bayes_update
from bayesdec_gui.core.decision.scan import scan_points
from bayesdec_gui.core.decision.two_normals import solve_two_normals
from bayesdec_gui.core.model.likelihoods.continuous import Normal
from bayesdec_gui.core.model.likelihoods.density import Density, centre_and_spread
from bayesdec_gui.core.model.likelihoods.features import Feature, Values, log_densities
from bayesdec_gui.core.util.arrays import Floats, Ints, log


@dataclass(frozen=True, eq=False)
class Region:
    """A stretch of one action. For counts, its ends lie halfway between whole numbers."""

    low: float
    high: float
    action: int
    joint: Floats
    """P(C, low < x ≤ high) for each class."""

    @property
    def probability(self) -> float:
        return min(float(self.joint.sum()), 1.0)


@dataclass(frozen=True)
class Threshold:
    at: float
    below: int
    above: int


@dataclass(frozen=True, eq=False)
class Rule1D:
    name: str
    log_priors: Floats
    densities: tuple[Density, ...]
    policy: Policy

    @property
    def counts(self) -> bool:
        return self.densities[0].counts

    @property
    def priors(self) -> Floats:
        return np.exp(self.log_priors)

    @property
    def has_masses(self) -> bool:
        return True

    @property
    def left_to_right(self) -> Ints:
        """The classes."""
        return np.argsort([centre_and_spread(density)[0] for density in self.densities], kind="stable")

    def log_likelihoods(self, x: Floats) -> Floats:
        return log_densities(self.densities, x)

    def belief(self, x: Floats) -> Belief:
        return bayes_update(self.log_priors[:, None], self.log_likelihoods(x))

    def under(self, feature: Feature) -> Self:
        """The same problem with another fit of its feature."""
        return replace(self, densities=feature.densities(self.name, {}))

    def joint_mass(self, low: Floats, high: Floats) -> Floats:
        """P(C, low < x ≤ high), classes × intervals."""
        return self.priors[:, None] * np.array([density.mass(low, high) for density in self.densities])

    @cached_property
    def scan(self) -> Floats:
        return scan_points(self.densities)

    @cached_property
    def regions(self) -> tuple[Region, ...]:
        """Every region, left to right. Stretches that no class can produce are left out."""
        found = self._of_two_normals() or boundaries.find_segments(
            lambda _, x: self.belief(x), self.policy, self.scan[None], self.counts
        )
        joint = self.joint_mass(found.low, found.high)
        return tuple(
            Region(float(low), float(high), int(action), mass)
            for low, high, action, mass in zip(found.low, found.high, found.action, joint.T, strict=True)
            if action != IMPOSSIBLE
        )

    def _of_two_normals(self) -> boundaries.Segments | None:
        match self.densities:
            case Normal() as one, Normal() as other:
                log_odds = float(self.log_priors[0] - self.log_priors[1])
                return solve_two_normals(one, other, log_odds, self.policy, self.belief, self.scan)
        return None

    @cached_property
    def thresholds(self) -> tuple[Threshold, ...]:
        touching = [(left, right) for left, right in pairwise(self.regions) if left.high == right.low]
        return tuple(Threshold(left.high, left.action, right.action) for left, right in touching)

    @cached_property
    def confusion(self) -> Floats:
        confusion = np.zeros(self.policy.loss.shape)
        for region in self.regions:
            confusion[:, region.action] += region.joint
        return confusion

    @cached_property
    def spread(self) -> float:
        """The width of the narrowest class, which sets how many digits a threshold needs."""
        return min(centre_and_spread(part)[1] for density in self.densities for _, part in density.parts)

    def ends(self, region: Region) -> tuple[float, float]:
        """A region's ends as the user knows them: for counts, the first and last count in it."""
        return (region.low + 0.5, region.high - 0.5) if self.counts else (region.low, region.high)

    @cached_property
    def bulk(self) -> tuple[float, float]:
        """The stretch that holds nearly all of every class, leaving out heavy tails."""
        ends = np.array([_bulk(part) for density in self.densities for _, part in density.parts])
        return float(ends[:, 0].min()), float(ends[:, 1].max())


def _bulk(density: Density) -> tuple[float, float]:
    centre, spread = centre_and_spread(density)
    low, high = density.quantiles(np.array([-3.2, 3.2]))
    low, high = max(low, centre - 5 * spread), min(high, centre + 5 * spread)
    start, end = density.support
    return start if low - start < spread else low, end if math.isfinite(end) and end - high < spread else high


@dataclass(frozen=True, eq=False)
class DiscreteRule:
    feature: Values
    log_priors: Floats
    policy: Policy

    @property
    def name(self) -> str:
        return self.feature.name

    @property
    def priors(self) -> Floats:
        return np.exp(self.log_priors)

    @cached_property
    def likelihoods(self) -> Floats:
        return np.array(self.feature.likelihoods)

    @cached_property
    def log_likelihoods(self) -> Floats:
        return log(self.likelihoods)

    @cached_property
    def joint(self) -> Floats:
        return self.priors[:, None] * self.likelihoods

    @cached_property
    def belief(self) -> Belief:
        return bayes_update(self.log_priors[:, None], self.log_likelihoods)

    @cached_property
    def actions(self) -> Ints:
        return self.policy.choose(self.belief)

    @cached_property
    def confusion(self) -> Floats:
        return self.policy.tally(self.actions, self.joint)
