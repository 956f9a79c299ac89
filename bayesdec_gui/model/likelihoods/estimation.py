"""Maximum-likelihood searches for the families whose estimates have no closed form. All take weights."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from bayesdec_gui.model.likelihoods.density import Density
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Floats, weighted_mean_and_sd, weighted_median
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.optimize import Quadratic, minimize_by_newton, minimize_by_simplex, positive_root


def standardised(x: Floats, weights: Floats) -> tuple[Floats, float, float]:
    """Return the values as (x − centre) / unit, with that centre and unit, so that the user's units change no search.

    The centre is the median, and the unit is the median distance from it. Both exist for heavy tails.
    """
    centre = weighted_median(x, weights)
    unit = weighted_median(np.abs(x - centre), weights) or weighted_mean_and_sd(x, weights)[1]
    return (x - centre) / unit, centre, unit


def likeliest_parameters(
    build: Callable[..., Density], start: Sequence[float], x: Floats, weights: Floats
) -> list[float]:
    """Search from `start` for the arguments of `build` that give the density under which the values are likeliest."""

    def negative_log_likelihood(parameters: Floats) -> float:
        try:
            return -float((weights * build(*parameters.tolist()).log_density(x)).sum())
        except ScenarioError:  # a parameter is outside its domain
            return math.inf

    return minimize_by_simplex(negative_log_likelihood, start).tolist()


def gamma_parameters(x: Floats, weights: Floats) -> tuple[float, float]:
    """Return the shape and the scale of the likeliest gamma, from log(shape) − ψ(shape) = log(mean) − mean(log x)."""
    mean = float(np.average(x, weights=weights))
    gap = -float(np.average(np.log(x / mean), weights=weights))
    shape = positive_root(lambda shape: gap - (math.log(shape) - special.digamma(shape)))
    return shape, mean / shape


def weibull_parameters(x: Floats, weights: Floats) -> tuple[float, float]:
    """Return the shape and the scale of the likeliest Weibull. For a given shape, the best scale has a closed form."""
    mean_log = float(np.average(np.log(x), weights=weights))
    logs, log_shares = np.log(x) - mean_log, np.log(weights / weights.sum())
    shape = positive_root(lambda shape: float(special.softmax(shape * logs + log_shares) @ logs) - 1 / shape)
    return shape, math.exp(mean_log + special.logsumexp(shape * logs + log_shares) / shape)


def beta_parameters(x: Floats, weights: Floats) -> tuple[float, float]:
    """Return a and b of the likeliest beta, by Newton's method from the estimates that match the moments."""
    mean_logs = np.average([np.log(x), np.log1p(-x)], axis=1, weights=weights)

    def negative_log_likelihood(shapes: Floats) -> Quadratic:
        value = special.betaln(*shapes) - (shapes - 1) @ mean_logs if shapes.min() > 0 else math.inf
        gradient = special.digamma(shapes) - special.digamma(shapes.sum()) - mean_logs
        return Quadratic(value, gradient, np.diag(special.polygamma(1, shapes)) - special.polygamma(1, shapes.sum()))

    mean, sd = weighted_mean_and_sd(x, weights)
    concentration = max(mean * (1 - mean) / max(sd * sd, 1e-300) - 1, 1e-3)  # a + b, kept finite and above 0
    start = np.array([mean, 1 - mean]) * concentration
    found = minimize_by_newton(
        negative_log_likelihood, start, lambda shapes, step, _: bool((np.abs(step) < 1e-8 * shapes).all()), 200
    )
    return float(found.x[0]), float(found.x[1])
