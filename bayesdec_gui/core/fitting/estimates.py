"""The maximum-likelihood member of each family, for one class's values of one number."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from bayesdec_gui.core.model.likelihoods import continuous, counts
from bayesdec_gui.core.model.likelihoods.density import Density
from bayesdec_gui.core.model.likelihoods.families import Mixture
from bayesdec_gui.core.util.arrays import SEED, Floats
from bayesdec_gui.core.util.checks import ScenarioError

_LEAST_VARIANCE = 1e-6  # of a mixture's part, as a share of the class's

_Test = Callable[[Floats], np.ndarray]
_POSITIVE: tuple[str, _Test] = ("above 0", lambda x: x > 0)
_COUNT: tuple[str, _Test] = ("that are whole and 0 or more", lambda x: (x >= 0) & (x == np.round(x)))
_NEEDS: dict[str, tuple[str, _Test]] = {
    "lognormal": _POSITIVE,
    "gamma": _POSITIVE,
    "weibull": _POSITIVE,
    "exponential": ("of 0 or more", lambda x: x >= 0),
    "beta": ("strictly between 0 and 1", lambda x: (x > 0) & (x < 1)),
    "poisson": _COUNT,
    "binomial": _COUNT,
    "negative_binomial": _COUNT,
}


def estimate(family: str, x: Floats, components: int, trials: float) -> Density:
    """A binomial's n is not estimated, but given as `trials`."""
    wording, allowed = _NEEDS.get(family, ("", np.isfinite))
    if not allowed(x).all():
        raise ScenarioError(f"a {family} needs values {wording}, and one is {x[~allowed(x)][0]:.15g}")
    if family not in ("poisson", "binomial", "exponential") and x.min() == x.max():
        raise ScenarioError(f"every value is {x[0]:.15g}, so a {family} has no spread")
    median = float(np.median(x))
    match family:
        case "lognormal":
            return continuous.LogNormal(float(np.log(x).mean()), float(np.log(x).std()))
        case "exponential":
            return continuous.Exponential(1 / float(x.mean()) if x.any() else math.inf)
        case "uniform":
            return continuous.Uniform(float(x.min()), float(x.max()))
        case "laplace":
            return continuous.Laplace(median, float(np.abs(x - median).mean()))
        case "poisson":
            return counts.Poisson(float(x.mean()))
        case "binomial":
            return counts.Binomial(trials, float(x.mean()) / trials)
        case "negative_binomial":
            return _negative_binomial(x)
    # The searches see the values in units of their own spread, so that the user's units change nothing.
    unit = float(np.median(np.abs(x - median))) or float(x.std())
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        if family == "mixture":
            return _mixture(x, components)
        try:
            return _searched(family, x, median, unit)
        except RuntimeError:
            raise ScenarioError(f"the search for the best {family} failed; try another family") from None


def _negative_binomial(x: Floats) -> Density:
    from scipy.optimize import minimize_scalar  # slow to import

    if x.var() <= x.mean():
        raise ScenarioError("the counts vary no more than a Poisson's, so no negative binomial is best; fit a poisson")
    mean, (values, times) = float(x.mean()), np.unique(x, return_counts=True)
    best = minimize_scalar(
        lambda power: -counts.NegativeBinomial(mean, 10**power).log_density(values) @ times,
        bounds=(-3, 9),
        options={"xatol": 1e-10},
    )
    return counts.NegativeBinomial(mean, float(10**best.x))


def _closely(function: Callable[..., float], start: Floats, args: Any = (), disp: int = 0) -> Floats:
    from scipy.optimize import fmin

    return fmin(function, start, args, xtol=1e-9, ftol=1e-11, maxiter=3000, maxfun=3000, disp=disp)


def _searched(family: str, x: Floats, median: float, unit: float) -> Density:
    from scipy import stats  # slow to import

    z = (x - median) / unit
    match family:
        case "gamma":
            shape, _, scale = map(float, stats.gamma.fit(x / median, floc=0))
            return continuous.Gamma(shape, scale * median)
        case "weibull":
            start = 1.28 / np.log(x).std()
            shape, _, scale = map(float, stats.weibull_min.fit(x / median, start, floc=0, scale=1, optimizer=_closely))
            return continuous.Weibull(shape, scale * median)
        case "beta":
            return continuous.Beta(*map(float, stats.beta.fit(x, floc=0, fscale=1)[:2]))
        case "triangular":
            low, width = float(z.min() - 0.1 * np.ptp(z)), float(1.2 * np.ptp(z))
            peak, low, width = map(float, stats.triang.fit(z, -low / width, loc=low, scale=width, optimizer=_closely))
            return continuous.Triangular(*(median + unit * (low + share * width) for share in (0, peak, 1)))
    heavy = stats.cauchy.fit(z, optimizer=_closely) if family == "cauchy" else stats.t.fit(z, 4, optimizer=_closely)
    *df, location, scale = map(float, heavy)
    if scale < 1e-6:
        raise ScenarioError(f"so many values are equal that the best {family} has no spread")
    place = median + unit * location, unit * scale
    return continuous.StudentT(min(df[0], 1e6), *place) if df else continuous.Cauchy(*place)


def _mixture(x: Floats, components: int) -> Density:
    from sklearn.mixture import GaussianMixture  # slow to import

    if len(np.unique(x)) < 3 * components:
        raise ScenarioError(f"a mixture of {components} needs at least {3 * components} different values")
    centre, unit = float(x.mean()), float(x.std())
    model = GaussianMixture(
        components, covariance_type="spherical", tol=1e-6, reg_covar=_LEAST_VARIANCE, max_iter=500, random_state=SEED
    ).fit(np.sort((x - centre) / unit)[:, None])
    if model.covariances_.min() < 2 * _LEAST_VARIANCE and model.weights_[model.covariances_.argmin()] * len(x) < 2.5:
        raise ScenarioError(f"one part of a mixture of {components} shrinks onto a single case; use fewer parts")
    parts = sorted(zip(model.means_[:, 0].tolist(), model.covariances_.tolist(), model.weights_.tolist(), strict=True))
    normals = tuple(continuous.Normal(centre + unit * mean, unit * math.sqrt(variance)) for mean, variance, _ in parts)
    return Mixture(tuple(weight for _, _, weight in parts), normals)
