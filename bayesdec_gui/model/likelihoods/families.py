"""The list of all families of distributions, and the mixture, which combines any of them."""

import math
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Self, get_args

import msgspec
import numpy as np

from bayesdec_gui.model.expressions import build, operation
from bayesdec_gui.model.formulas import Tree
from bayesdec_gui.model.likelihoods import bounded, continuous, counts, positive
from bayesdec_gui.model.likelihoods.density import FINITE_VALUES, Density, FitDomain, FitSettings, Tails
from bayesdec_gui.model.likelihoods.typed.formula import Formula
from bayesdec_gui.util.arrays import SEED, Floats, log_sum
from bayesdec_gui.util.checks import Row, ScenarioError, check_limit, normalized_probabilities

if TYPE_CHECKING:
    AnyFamily = Density

_MIN_VARIANCE = 1e-6  # of a fitted component, as a share of the variance of all the values


def mixture_weights(weights: Row, components: Sequence[object]) -> Row:
    """Return a mixture's weights, checked: there is one for each component, and they are rescaled to sum to 1."""
    check_limit(len(components), "parts of a mixture")
    if len(weights) != len(components) or not components:
        found = f"{len(weights)} weights and {len(components)} components"
        raise ScenarioError(f"a mixture needs one weight for each of its components, but has {found}")
    return normalized_probabilities(weights, "the mixture's weights")


def check_all_counts_or_none(densities: Sequence[Density]) -> None:
    """Raise ScenarioError if distributions of counts are mixed with continuous ones.

    A probability and a density are in different units, so they cannot be compared or added.
    """
    parts = [part for density in densities for _, part in density.parts]
    on_counts = [part for part in parts if part.counts]
    on_reals = [part for part in parts if not part.counts]
    if on_counts and on_reals:
        counted, measured = on_counts[-1].family_name(), on_reals[-1].family_name()
        raise ScenarioError(f"{counted} is for counts and {measured} is a density; the two don't mix")


class Mixture(Density, frozen=True, tag="mixture"):
    """Models a weighted sum of distributions: p(x) = Σ weights[i] × components[i](x).

    The components may be of different families, and may be mixtures themselves.
    """

    weights: Row
    components: tuple["AnyFamily", ...]

    accepts: ClassVar[FitDomain] = FINITE_VALUES

    def __post_init__(self) -> None:
        msgspec.structs.force_setattr(self, "weights", mixture_weights(self.weights, self.components))
        check_limit(self._depth, "mixtures inside one another")
        check_limit(len(self.parts), "parts of a mixture")
        check_all_counts_or_none(self.components)

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        """Fit a mixture of normals by EM."""
        from sklearn.mixture import GaussianMixture  # slow to import

        components = settings.components
        if len(np.unique(x)) < 3 * components:  # each has a weight, a mean and a variance to estimate
            raise ScenarioError(f"a mixture of {components} needs at least {3 * components} different values")
        if (weights != np.round(weights)).any():  # scikit-learn's EM takes no weights, so the values are repeated
            raise ScenarioError("a mixture can be fitted only with weights that are whole numbers")
        x = np.repeat(x, weights.astype(np.intp))
        centre, unit = float(x.mean()), float(x.std())
        em = GaussianMixture(
            components,
            covariance_type="spherical",
            tol=1e-6,
            reg_covar=_MIN_VARIANCE,
            max_iter=500,
            random_state=SEED,
        )
        with warnings.catch_warnings(action="ignore"):  # EM that has not quite converged still gives a usable fit
            em.fit(np.sort((x - centre) / unit)[:, None])
        narrowest = em.covariances_.argmin()
        has_collapsed = em.covariances_[narrowest] < 2 * _MIN_VARIANCE
        if has_collapsed and em.weights_[narrowest] * len(x) < 2.5:  # on three or more equal values, a spike is real
            raise ScenarioError(f"one part of a mixture of {components} shrinks onto a single case; use fewer parts")
        parts = sorted(zip(em.means_[:, 0].tolist(), em.covariances_.tolist(), em.weights_.tolist(), strict=True))
        normals = tuple(
            continuous.Normal(centre + unit * mean, unit * math.sqrt(variance)) for mean, variance, _ in parts
        )
        return cls(tuple(share for _, _, share in parts), normals)

    @property
    def _depth(self) -> int:
        """The number of levels of mixtures, which is 1 if no component is itself a mixture."""
        return 1 + max(each._depth if isinstance(each, Mixture) else 0 for each in self.components)

    @property
    def counts(self) -> bool:  # type: ignore[override]
        return self.components[0].counts

    @property
    def parts(self) -> tuple[tuple[float, Density], ...]:
        pairs = zip(self.weights, self.components, strict=True)
        return tuple((weight * share, part) for weight, each in pairs if weight for share, part in each.parts)

    def moved(self, start: float, end: float, step: float) -> Self:
        return type(self)(self.weights, tuple(each.moved(start, end, step) for each in self.components))

    def log_density(self, x: Floats) -> Floats:
        return log_sum(np.array([np.log(weight) + part.log_density(x) for weight, part in self.parts]))

    def expression(self, x: Tree) -> Tree:
        terms = (build("ln(weight) + log", weight=weight, log=part.expression(x)) for weight, part in self.parts)
        return operation("log_sum", *terms)

    def tails(self, x: Floats) -> Tails:
        below, above = np.sum([weight * np.array(part.tails(x)) for weight, part in self.parts], axis=0)
        return below, above

    def mass(self, low: Floats, high: Floats) -> Floats:
        return np.sum([weight * part.mass(low, high) for weight, part in self.parts], axis=0)


_EVERY_FAMILY = (
    continuous.Normal
    | positive.LogNormal
    | positive.Exponential
    | positive.Gamma
    | positive.Weibull
    | positive.Rayleigh
    | bounded.Beta
    | bounded.Uniform
    | bounded.Triangular
    | continuous.Laplace
    | continuous.Cauchy
    | continuous.StudentT
    | counts.Poisson
    | counts.Binomial
    | counts.NegativeBinomial
    | Mixture
    | Formula
)
if not TYPE_CHECKING:
    AnyFamily = _EVERY_FAMILY  # msgspec needs the union to read a file; to other code each is just a Density

FAMILIES: dict[str, type[Density]] = {family.family(): family for family in get_args(_EVERY_FAMILY)}
"""The class for each value of a distribution's "family" key."""
FAMILY_NAMES = {key: family.family_name() for key, family in FAMILIES.items()}
"""What the window calls each of them."""
FITTED_FAMILIES = tuple(name for name, family in FAMILIES.items() if family is not Formula)
"""The names of the families that can be fitted to data."""
