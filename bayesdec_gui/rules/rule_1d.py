"""The decision rule along one number, as regions with thresholds between them."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from bayesdec_gui.model.likelihoods.features import Columns, Feature
from bayesdec_gui.rules import boundaries
from bayesdec_gui.rules.adjustment import Cuts
from bayesdec_gui.rules.axis_rule import AxisRule, Region, Threshold
from bayesdec_gui.rules.bayes import Belief
from bayesdec_gui.rules.policy import IMPOSSIBLE
from bayesdec_gui.util.arrays import Floats, Ints
from bayesdec_gui.util.numerals import rounded
from bayesdec_gui.util.ranking import Ranking


@dataclass(frozen=True, eq=False)
class Rule1D(AxisRule):
    """Finds the regions of a rule along a number. A subclass says where the likelihoods come from."""

    @property
    @abstractmethod
    def scan(self) -> Floats:
        """Sorted points, close enough together to show every bump and step of the likelihoods."""

    @property
    @abstractmethod
    def central_range(self) -> tuple[float, float]:
        """The interval that holds nearly all cases, leaving out heavy tails. Plots start with it."""

    @property
    @abstractmethod
    def left_to_right(self) -> Ints:
        """The positions of the classes, ordered by where their cases lie along x."""

    @abstractmethod
    def joint_mass(self, low: Floats, high: Floats) -> Floats:
        """Return P(C, low < x ≤ high) as classes × intervals, or NaN if that is not known."""

    @abstractmethod
    def with_feature(self, feature: Feature) -> Self:
        """Return the rule with the same priors and policy under another fit of its feature."""

    @property
    def breaks(self) -> Floats:
        """The sorted points at which a density may jump or turn a corner. The scan has a point on each side of each."""
        return np.empty(0)

    @property
    def spread(self) -> float:
        """A typical width of a class, which sets how many digits a threshold needs."""
        return (self.central_range[1] - self.central_range[0]) / 8  # that interval reaches about 4 spreads to each side

    @cached_property
    def regions(self) -> tuple[Region, ...]:
        if isinstance(cuts := self.policy.adjustment, Cuts):
            edges = np.ceil(cuts.cuts) - 0.5 if self.is_discrete else cuts.cuts
            lows, highs, actions = np.append(-np.inf, edges), np.append(edges, np.inf), cuts.actions
        else:
            segments = self._segments()
            lows, highs, actions = segments.low, segments.high, segments.action
        joint = self.joint_mass(lows, highs)
        return tuple(
            Region(float(low), float(high), int(action), mass)
            for low, high, action, mass in zip(lows, highs, actions, joint.T, strict=True)
            if action != IMPOSSIBLE
        )

    def actions_at(self, x: Floats, belief: Belief) -> Ints:
        actions = self._chosen_at(x, belief)
        if isinstance(cuts := self.policy.adjustment, Cuts):
            return np.where(actions == IMPOSSIBLE, actions, cuts.at(x))
        return actions

    def _chosen_at(self, x: Floats, belief: Belief) -> Ints:
        """Return the action at each x before any cuts overrule it."""
        return self.policy.choose(belief)

    def _segments(self) -> boundaries.Segments:
        """Find the intervals of constant action, including those that no class can produce."""
        return boundaries.find_segments(lambda _, x: self.belief(x), self.policy, self.scan[None], self.is_discrete)

    @cached_property
    def thresholds(self) -> tuple[Threshold, ...]:
        touching = [(left, right) for left, right in pairwise(self.regions) if left.high == right.low]
        return tuple(Threshold(left.high, left.action, right.action) for left, right in touching)

    def ends(self, region: Region) -> tuple[float, float]:
        """Return a region's ends as the user knows them: for counts, the first and the last count in it."""
        return (region.low + 0.5, region.high - 0.5) if self.is_discrete else (region.low, region.high)

    def positions_of(self, columns: Columns) -> Floats:
        """Return the x of each of these cases."""
        return columns[self.name]

    def ranking_for(self, positive: int) -> Ranking | None:
        """Return the data's cases sorted towards this class, if the rule has sorted them already."""
        return None

    def suggested_trial(self, observed: float | None) -> float:
        """Return a round value of x at which the user's own threshold can start."""
        return rounded(sum(self.central_range) / 2, self.spread / 2)
