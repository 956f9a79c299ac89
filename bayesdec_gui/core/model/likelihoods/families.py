"""The list of families, and mixtures of them."""

import math
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Self, get_args

import msgspec
import numpy as np

from bayesdec_gui.core.model.likelihoods import continuous, counts
from bayesdec_gui.core.model.likelihoods.density import FINITE_VALUES, Accepted, Density, FitSettings, Tails
from bayesdec_gui.core.util.arrays import SEED, Floats, log_sum
from bayesdec_gui.core.util.checks import Row, ScenarioError, check_limit, summing_to_one

if TYPE_CHECKING:
    AnyFamily = Density

_LEAST_VARIANCE = 1e-6  # of a fitted component, as a share of the variance of all the values


def mixture_weights(weights: Row, components: Sequence[object]) -> Row:
    check_limit(len(components), "parts of a mixture")
    if len(weights) != len(components) or not components:
        found = f"{len(weights)} weights and {len(components)} components"
        raise ScenarioError(f"a mixture needs one weight for each of its components, but has {found}")
    return summing_to_one(weights, "the mixture's weights")


def check_same_scale(densities: Sequence[Density]) -> None:
    first = {part.counts: part.family() for density in densities for _, part in density.parts}
    if len(first) > 1:
        raise ScenarioError(f"{first[True]} is for counts and {first[False]} is a density; the two don't mix")


class Mixture(Density, frozen=True, tag="mixture"):
    weights: Row
    components: tuple["AnyFamily", ...]

    accepts: ClassVar[Accepted] = FINITE_VALUES

    def __post_init__(self) -> None:
        msgspec.structs.force_setattr(self, "weights", mixture_weights(self.weights, self.components))
        check_limit(self._depth, "mixtures inside one another")
        check_limit(len(self.parts), "parts of a mixture")
        check_same_scale(self.components)

    @classmethod
    def _fit(cls, x: Floats, weights: Floats, settings: FitSettings) -> Self:
        """Fit a mixture of normals by EM."""
        from sklearn.mixture import GaussianMixture  # slow to import

        components = settings.components
        if len(np.unique(x)) < 3 * components:
            raise ScenarioError(f"a mixture of {components} needs at least {3 * components} different values")
        if (weights != np.round(weights)).any():  # scikit-learn's EM takes no weights, so the values are repeated
            raise ScenarioError("a mixture can be fitted only with weights that are whole numbers")
        x = np.repeat(x, weights.astype(np.intp))
        centre, unit = float(x.mean()), float(x.std())
        em = GaussianMixture(
            components,
            covariance_type="spherical",
            tol=1e-6,
            reg_covar=_LEAST_VARIANCE,
            max_iter=500,
            random_state=SEED,
        )
        with warnings.catch_warnings(action="ignore"):  # EM that has not quite converged still gives a usable fit
            em.fit(np.sort((x - centre) / unit)[:, None])
        if em.covariances_.min() < 2 * _LEAST_VARIANCE and em.weights_[em.covariances_.argmin()] * len(x) < 2.5:
            raise ScenarioError(f"one part of a mixture of {components} shrinks onto a single case; use fewer parts")
        parts = sorted(zip(em.means_[:, 0].tolist(), em.covariances_.tolist(), em.weights_.tolist(), strict=True))
        normals = tuple(
            continuous.Normal(centre + unit * mean, unit * math.sqrt(variance)) for mean, variance, _ in parts
        )
        return cls(tuple(share for _, _, share in parts), normals)

    @property
    def _depth(self) -> int:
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

    def tails(self, x: Floats) -> Tails:
        below, above = np.sum([weight * np.array(part.tails(x)) for weight, part in self.parts], axis=0)
        return below, above

    def mass(self, low: Floats, high: Floats) -> Floats:
        return np.sum([weight * part.mass(low, high) for weight, part in self.parts], axis=0)


_EVERY_FAMILY = (
    continuous.Normal
    | continuous.LogNormal
    | continuous.Exponential
    | continuous.Gamma
    | continuous.Weibull
    | continuous.Beta
    | continuous.Uniform
    | continuous.Triangular
    | continuous.Laplace
    | continuous.Cauchy
    | continuous.StudentT
    | counts.Poisson
    | counts.Binomial
    | counts.NegativeBinomial
    | Mixture
)
if not TYPE_CHECKING:
    AnyFamily = _EVERY_FAMILY  # the reader needs the union; to the rest of the code each is a Density

FAMILIES: dict[str, type[Density]] = {family.family(): family for family in get_args(_EVERY_FAMILY)}
