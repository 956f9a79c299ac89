"""The decision problem over two numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bayesdec_gui.core.decision.bayes import Belief, bayes_update
from bayesdec_gui.core.decision.policy import Policy
from bayesdec_gui.core.model.likelihoods.continuous import Normal
from bayesdec_gui.core.model.likelihoods.density import Density
from bayesdec_gui.core.model.likelihoods.gaussian import Conditional
from bayesdec_gui.core.util.arrays import Floats, log_sum


@dataclass(frozen=True)
class Term:
    """weight × across(x) × up(y − shear × (x − pivot)).

    A bivariate normal has this form, and so have two independent features, with no shear.
    """

    across: Density
    up: Density
    weight: float = 1.0
    shear: float = 0.0
    pivot: float = 0.0

    @classmethod
    def of_normal(cls, weight: float, mean: Floats, covariance: Floats) -> Self:
        (xx, xy), (_, yy) = covariance.tolist()
        x, y = mean.tolist()
        return cls(Normal(x, math.sqrt(xx)), Normal(y, math.sqrt(yy - xy * (xy / xx))), weight, xy / xx, x)

    def lift(self, x: Floats) -> Floats:
        return self.shear * (x - self.pivot)

    def log_density(self, x: Floats, y: Floats) -> Floats:
        up = self.up.log_density(y - self.lift(x) if self.shear else y)
        return np.minimum(self.across.log_density(x), 1e300) + math.log(self.weight) + np.minimum(up, 1e300)


@dataclass(frozen=True, eq=False)
class Rule2D:
    names: tuple[str, str]
    log_priors: Floats
    independent: Sequence[tuple[Density, Density]]
    """For each class, the densities of x and of y; or empty, if there are `normals`."""
    normals: Sequence[Sequence[Conditional]]
    policy: Policy

    @cached_property
    def terms(self) -> list[list[Term]]:
        if self.normals:
            return [[Term.of_normal(b.weight, b.mean, b.covariance) for b in normals] for normals in self.normals]
        return [[Term(across, up)] for across, up in self.independent]

    @cached_property
    def flipped(self) -> "Rule2D":
        """The same, with x and y exchanged."""
        normals = [
            [b._replace(mean=b.mean[::-1], covariance=b.covariance[::-1, ::-1]) for b in each] for each in self.normals
        ]
        pairs = [(up, across) for across, up in self.independent]
        return Rule2D((self.names[1], self.names[0]), self.log_priors, pairs, normals, self.policy)

    def log_likelihoods(self, x: Floats, y: Floats) -> Floats:
        """Classes × points, for x and y that broadcast against each other."""
        rows = [np.array([term.log_density(x, y).ravel() for term in terms]) for terms in self.terms]
        return np.array([each[0] if len(each) == 1 else log_sum(each) for each in rows])

    def belief(self, x: Floats, y: Floats) -> Belief:
        return bayes_update(self.log_priors[:, None], self.log_likelihoods(x, y))
