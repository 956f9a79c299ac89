"""The decision rule over two numbers, x and y."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import msgspec
import numpy as np

from bayesdec_gui.model.likelihoods.continuous import Normal
from bayesdec_gui.model.likelihoods.density import LOG_DENSITY_FLOOR, Density
from bayesdec_gui.model.likelihoods.gaussian import Conditional
from bayesdec_gui.rules.bayes import Belief, bayes_update
from bayesdec_gui.rules.policy import Policy
from bayesdec_gui.util.arrays import NEARLY_INFINITE, Floats, log_sum


@dataclass(frozen=True)
class Term:
    """Holds one part of a class's density over x and y: weight × f(x) × g(y − shear × (x − pivot)).

    A bivariate normal has this form, and so have two independent features, with no shear.
    """

    x_density: Density
    """f, the marginal density of x."""
    y_density: Density
    """g, the density of y given that x equals `pivot`."""
    weight: float = 1.0
    shear: float = 0.0
    """The slope of the regression of y on x."""
    pivot: float = 0.0

    @classmethod
    def of_normal(cls, weight: float, mean: Floats, covariance: Floats) -> Self:
        """Factor a bivariate normal into the density of x and that of y given x."""
        (x_variance, xy_covariance), (_, y_variance) = covariance.tolist()
        x_mean, y_mean = mean.tolist()
        slope = xy_covariance / x_variance
        residual_sd = math.sqrt(y_variance - xy_covariance * slope)
        return cls(Normal(x_mean, math.sqrt(x_variance)), Normal(y_mean, residual_sd), weight, slope, x_mean)

    def y_shift(self, x: Floats) -> Floats:
        """Return how far the density of y is shifted upwards at each x."""
        return self.shear * (x - self.pivot)

    def log_density(self, x: Floats, y: Floats) -> Floats:
        """Return the log of the weighted density, for x and y that broadcast against each other."""
        log_y = np.minimum(self.y_density.log_density(y - self.y_shift(x) if self.shear else y), NEARLY_INFINITE)
        log_x = np.minimum(self.x_density.log_density(x), NEARLY_INFINITE)
        return log_x + math.log(self.weight) + log_y


@dataclass(frozen=True, eq=False)
class Rule2D:
    """Gives the posteriors at any point of a plane, and holds the policy that picks an action from them."""

    names: tuple[str, str]
    """The names of x and y."""
    log_priors: Floats
    """log P(C), given any other variables that are held fixed."""
    independent: Sequence[tuple[Density, Density]]
    """For each class, the densities of x and of y; or empty, if there are `normals`."""
    normals: Sequence[Sequence[Conditional]]
    """For each class, its weighted bivariate normals; or empty, if x and y are `independent`."""
    policy: Policy

    @cached_property
    def terms(self) -> list[list[Term]]:
        """For each class, the parts that add up to its density."""
        if self.normals:
            return [
                [Term.of_normal(part.weight, part.mean, part.covariance) for part in parts] for parts in self.normals
            ]
        return [[Term(of_x, of_y)] for of_x, of_y in self.independent]

    @cached_property
    def flipped(self) -> "Rule2D":
        """The same rule with x and y exchanged."""
        normals = [
            [part._replace(mean=part.mean[::-1], covariance=part.covariance[::-1, ::-1]) for part in parts]
            for parts in self.normals
        ]
        pairs = [(of_y, of_x) for of_x, of_y in self.independent]
        return Rule2D((self.names[1], self.names[0]), self.log_priors, pairs, normals, self.policy)

    def log_likelihoods(self, x: Floats, y: Floats) -> Floats:
        """Return log p(x, y|C), as classes × points. x and y are broadcast against each other and flattened."""
        if self.normals:
            logs = self._log_normals(*(each.ravel() for each in np.broadcast_arrays(x, y)))
        else:
            logs = np.array([terms[0].log_density(x, y).ravel() for terms in self.terms])
        if len(logs) == len(self.terms):
            return logs
        return np.array(list(map(log_sum, np.split(logs, np.cumsum(list(map(len, self.terms)))[:-1]))))

    @cached_property
    def _normal_parameters(self) -> Floats:
        """Each normal term's mean and sd of x, the same of y, its shear and its weight, as 6 × terms × 1."""
        rows = [
            (
                *msgspec.structs.astuple(each.x_density),
                *msgspec.structs.astuple(each.y_density),
                each.shear,
                each.weight,
            )
            for terms in self.terms
            for each in terms
        ]
        return np.array(rows).T[:, :, None]

    def _log_normals(self, x: Floats, y: Floats) -> Floats:
        """Return the log density of every normal term at once, as terms × points."""
        x_mean, x_sd, y_mean, y_sd, shear, weight = self._normal_parameters
        with np.errstate(over="ignore", invalid="ignore"):
            across, up = x - x_mean, y - y_mean
            up -= shear * across
            across *= 1 / x_sd
            up *= 1 / y_sd
            squares = np.add(np.square(across, out=across), np.square(up, out=up), out=across)
        squares *= -0.5
        squares += np.log(weight) - np.log(x_sd) - np.log(y_sd) - math.log(2 * math.pi)
        return np.fmax(squares, LOG_DENSITY_FLOOR, out=squares)

    def belief(self, x: Floats, y: Floats) -> Belief:
        """Return the posteriors and the evidence at each point, in the order of `log_likelihoods`."""
        return bayes_update(self.log_priors[:, None], self.log_likelihoods(x, y))
