"""Finds many quantiles quickly, for the families whose quantile function is itself a search."""

import functools
from collections.abc import Callable

import numpy as np

from bayesdec_gui.core.model.likelihoods.density import Density
from bayesdec_gui.core.util.arrays import Floats

_SLOW_FAMILIES = ("gamma", "beta", "student_t")
_MANY_SCORES = 512
_REACH = 4.0  # in normal scores; the few quantiles beyond are computed one by one
_KNOTS = 1025
_TOLERANCE = 1e-5  # of the gap between two knots, which holds at most 0.3% of the probability


def many_quantiles(density: Density, scores: Floats) -> Floats:
    """Return the density's quantiles at some normal scores, each within 3e-8 of the right probability."""
    spline = _spline(density) if len(scores) >= _MANY_SCORES and density.family() in _SLOW_FAMILIES else None
    if spline is None:
        return density.quantiles(scores)
    x, is_beyond = spline(scores), np.abs(scores) > _REACH
    x[is_beyond] = density.quantiles(scores[is_beyond])
    return x


@functools.lru_cache(maxsize=256)
def _spline(density: Density) -> Callable[[Floats], Floats] | None:
    """Return a spline through some quantiles, or None if it misses those halfway between them."""
    from scipy.interpolate import CubicSpline  # slow to import

    scores = np.linspace(-_REACH, _REACH, 2 * _KNOTS - 1)
    x = density.quantiles(scores)
    if np.abs(x).max() > 1e100:
        return None
    spline = CubicSpline(scores[::2], x[::2])
    return spline if (np.abs(spline(scores[1::2]) - x[1::2]) < _TOLERANCE * np.diff(x[::2])).all() else None
