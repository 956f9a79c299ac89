"""The decision rule along a number that has a distribution of its own in each class."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from bayesdec_gui.model.likelihoods.continuous import Normal
from bayesdec_gui.model.likelihoods.density import Density, centre_and_spread
from bayesdec_gui.model.likelihoods.features import Feature, log_densities, masses
from bayesdec_gui.rules import boundaries
from bayesdec_gui.rules.bayes import Belief, bayes_update
from bayesdec_gui.rules.rule_1d import Rule1D
from bayesdec_gui.rules.scan import break_points, scan_points
from bayesdec_gui.rules.two_normals import solve_two_normals
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.numerals import rounded
from bayesdec_gui.util.remembering import remembered


@dataclass(frozen=True, eq=False)
class DensityRule(Rule1D):
    """Solves for the thresholds between the classes' densities, and takes probabilities from their CDFs."""

    densities: tuple[Density, ...]
    """p(x|C) for each class."""

    has_densities: ClassVar[bool] = True

    @property
    def is_discrete(self) -> bool:
        return self.densities[0].counts

    @property
    def has_masses(self) -> bool:
        return True

    @property
    def components(self) -> list[Density]:
        """Every class's density, with each mixture replaced by its components."""
        return [component for density in self.densities for _, component in density.parts]

    @cached_property
    def value_range(self) -> tuple[float, float]:
        if not self.is_discrete:
            return -math.inf, math.inf
        ends = list(map(_count_range, self.components))
        return float(np.min(ends)), float(np.max(ends))

    @property
    def left_to_right(self) -> Ints:
        return np.argsort([centre_and_spread(density)[0] for density in self.densities], kind="stable")

    @cached_property
    def scan(self) -> Floats:
        return scan_points(self.densities)

    @cached_property
    def breaks(self) -> Floats:
        return np.empty(0) if self.is_discrete else break_points(self.densities)

    @cached_property
    def spread(self) -> float:
        return _least_spread(tuple(self.densities))

    @cached_property
    def central_range(self) -> tuple[float, float]:
        return _range_of_all(tuple(self.densities))

    def log_likelihoods(self, x: Floats) -> Floats:
        return log_densities(self.densities, x)

    def joint_mass(self, low: Floats, high: Floats) -> Floats:
        return self.priors[:, None] * masses(self.densities, low, high)

    def with_feature(self, feature: Feature) -> Self:
        return replace(self, densities=feature.densities(self.name, {}))

    def _segments(self) -> boundaries.Segments:
        """Use the closed form for two normal classes where it is reliable, and otherwise the general search."""
        match self.densities:
            case Normal() as first, Normal() as second:
                log_odds = float(self.log_priors[0] - self.log_priors[1])
                segments = solve_two_normals(first, second, log_odds, self.policy, self.belief, self.scan)
                if segments is not None:
                    return segments
        # A limit's price may make a tie on purpose, and the regions must then break it just as each case does.
        if self.is_discrete or self.policy.adjustment is not None:
            return super()._segments()
        return boundaries.find_segments(self._belief_in_search, self.policy, self.scan[None], breaks=self.breaks)

    def _belief_in_search(self, _: Ints, x: Floats) -> Belief:
        if np.array_equal(x, self.scan):
            return bayes_update(self.log_priors[:, None], _log_likelihoods_at_scan(tuple(self.densities)))
        return self.belief(x)

    def suggested_trial(self, observed: float | None) -> float:
        """Return a value visibly off the middle of the two classes, on the side away from the observation."""
        (left, _), (right, spread) = sorted(map(centre_and_spread, self.densities))
        middle = (left + right) / 2
        # The offsets, in spreads, are chosen only to keep the markers apart on a plot.
        offset = -1.5 if observed is not None and observed > middle else 1.2
        at = middle + offset * min(spread, self.spread * 2)
        return math.floor(at) + 0.5 if self.is_discrete else rounded(at, spread / 10)


@remembered(1)  # these three outlast an edit of the priors or the losses
def _log_likelihoods_at_scan(densities: tuple[Density, ...]) -> Floats:
    return log_densities(densities, scan_points(densities))


@remembered(16)
def _least_spread(densities: tuple[Density, ...]) -> float:
    return min(centre_and_spread(part)[1] for density in densities for _, part in density.parts)


@remembered(16)
def _range_of_all(densities: tuple[Density, ...]) -> tuple[float, float]:
    ends = np.array([_central_range(each) for density in densities for each in _parts_to_show(density)])
    return float(ends[:, 0].min()), float(ends[:, 1].max())


@remembered(4096)
def _count_range(density: Density) -> Floats:
    """Return the quantiles that match 8 standard deviations of a normal, beyond which lies less than 1e-15."""
    return density.quantiles(np.array([-8.0, 8.0]))


def _parts_to_show(density: Density) -> list[Density]:
    """Return a density's parts, less any rare one that only lengthens the tails of the commonest."""
    if len(density.parts) == 1:
        return [density.parts[0][1]]
    centre, spread = centre_and_spread(max(density.parts, key=lambda each: each[0])[1])
    return [
        part
        for weight, part in density.parts
        if weight > 0.05 or abs(centre_and_spread(part)[0] - centre) > spread or centre_and_spread(part)[1] <= spread
    ]


def _central_range(density: Density) -> tuple[float, float]:
    """Return the interval that holds nearly all of a density, extended to the edge of its support if that is near."""
    centre, spread = centre_and_spread(density)
    low, high = density.quantiles(np.array([-3.2, 3.2]))  # normal scores, which leave out 0.07% on each side
    low, high = max(low, centre - 5 * spread), min(high, centre + 5 * spread)  # cuts off a heavy tail
    start, end = density.support
    if low - start < spread:
        low = start
    if math.isfinite(end) and end - high < spread:
        high = end
    return low, high
