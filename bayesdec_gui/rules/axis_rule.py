"""The interface that every rule along a single variable shares, whether that is a number or a list of outcomes."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from bayesdec_gui.model.likelihoods.features import Value
from bayesdec_gui.rules.bayes import Belief, bayes_update
from bayesdec_gui.rules.policy import Policy
from bayesdec_gui.util.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Region:
    """Describes an interval in which one action is taken. For a discrete variable, its ends lie between values."""

    low: float
    high: float
    action: int
    joint: Floats
    """P(C, low < x ≤ high) for each class, or NaN if the model does not say."""

    @property
    def probability(self) -> float:
        """The share of all cases that fall in the region."""
        return min(float(self.joint.sum()), 1.0)


@dataclass(frozen=True)
class Threshold:
    """Marks the point at which the rule changes from the action `below` to the action `above`."""

    at: float
    below: int
    above: int


@dataclass(frozen=True, eq=False)
class AxisRule(ABC):
    """Describes a decision rule along one variable x. A named outcome's x is its position: 0, 1, 2 and so on."""

    name: str
    """The variable's name, for the axis."""
    log_priors: Floats
    """log P(C), given any other variables that are held fixed."""
    policy: Policy

    has_densities: ClassVar[bool] = False
    """Whether each class has a distribution over x, which the user can drag."""
    is_counted: ClassVar[bool] = False
    """Whether the regions' probabilities come from counting cases, and not from a model."""

    @abstractmethod
    def log_likelihoods(self, x: Floats) -> Floats:
        """Return log p(x|C), as classes × points."""

    @property
    @abstractmethod
    def regions(self) -> tuple[Region, ...]:
        """Every region from left to right, leaving out those that no class can produce."""

    @property
    @abstractmethod
    def has_masses(self) -> bool:
        """Whether the probability of each region is known."""

    @property
    def outcomes(self) -> tuple[str, ...]:
        """The names of the outcomes, or nothing if x is a number."""
        return ()

    @property
    def is_discrete(self) -> bool:
        """Whether x takes whole values only."""
        return False

    @property
    def value_range(self) -> tuple[float, float]:
        """The first and last value of a discrete x that an exact sum must visit. A continuous x has no such ends."""
        return -math.inf, math.inf

    @property
    def value_count(self) -> float:
        """How many values `value_range` holds, which is infinite for a continuous x."""
        first, last = self.value_range
        return last - first + 1

    @property
    def domain(self) -> tuple[float, float]:
        """The least and the greatest x that can be entered."""
        return -math.inf, math.inf

    @property
    def thresholds(self) -> tuple[Threshold, ...]:
        """The points at which the action changes, from left to right. Named outcomes have no order, and so none."""
        return ()

    @property
    def priors(self) -> Floats:
        """P(C), given any other variables that are held fixed."""
        return np.exp(self.log_priors)

    def belief(self, x: Floats) -> Belief:
        """Return the posteriors and the evidence at each x."""
        return bayes_update(self.log_priors[:, None], self.log_likelihoods(x))

    def actions_at(self, x: Floats, belief: Belief) -> Ints:
        """Return the action at each x, given the belief there."""
        return self.policy.choose(belief)

    @cached_property
    def confusion(self) -> Floats:
        """The joint probability of each true class (rows) and action (columns)."""
        confusion = np.zeros(self.policy.losses.matrix.shape)
        for region in self.regions:
            confusion[:, region.action] += region.joint
        return confusion

    @cached_property
    def actions_used(self) -> set[int]:
        """The actions that some x leads to."""
        return {region.action for region in self.regions}

    def position_of(self, observation: Mapping[str, Value]) -> float | None:
        """Return the x of an observation, or None if it leaves this variable out."""
        value = observation.get(self.name)
        return float(self.outcomes.index(value)) if isinstance(value, str) else value

    def observation_at(self, x: float) -> dict[str, Value]:
        """Return the observation that lies at x."""
        return {self.name: self.outcomes[int(x)] if self.outcomes else x}
