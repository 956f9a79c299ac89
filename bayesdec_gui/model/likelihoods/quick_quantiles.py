"""Finds many quantiles quickly, for the families whose quantile function is itself a search."""

from collections.abc import Callable

import numpy as np

from bayesdec_gui.model.likelihoods.density import Density
from bayesdec_gui.util import special
from bayesdec_gui.util.arrays import Bools, Floats, Ints
from bayesdec_gui.util.remembering import remembered

_SLOW_FAMILIES = ("gamma", "beta", "student_t")
_MANY_SCORES = 512
_REACH = 4.0  # in normal scores; the few quantiles beyond are computed one by one
_KNOTS = 1025
_MOST_COUNTS = 4000  # in a table of cumulative probabilities
_TOLERANCE = 1e-5  # of the gap between two knots, which holds at most 0.3% of the probability


def many_quantiles(density: Density, scores: Floats) -> Floats:
    """Return the density's quantiles at some normal scores, each within 3e-8 of the right probability."""
    if density.counts:
        return _count_quantiles(density, scores)
    if density.family() == "formula" and len(scores) >= _MANY_SCORES:
        return _tabled_quantiles(density, scores)
    spline = _spline(density) if len(scores) >= _MANY_SCORES and density.family() in _SLOW_FAMILIES else None
    if spline is None:
        return density.quantiles(scores)
    x, is_beyond = spline(scores), np.abs(scores) > _REACH
    x[is_beyond] = density.quantiles(scores[is_beyond])
    return x


@remembered(256)
def _spline(density: Density) -> Callable[[Floats], Floats] | None:
    """Return a spline through some quantiles, or None if it misses those halfway between them."""
    from scipy.interpolate import CubicSpline  # slow to import

    scores = np.linspace(-_REACH, _REACH, 2 * _KNOTS - 1)
    x = density.quantiles(scores)
    if np.abs(x).max() > 1e100:
        return None
    spline = CubicSpline(scores[::2], x[::2])
    return spline if (np.abs(spline(scores[1::2]) - x[1::2]) < _TOLERANCE * np.diff(x[::2])).all() else None


def _tabled_quantiles(density: Density, scores: Floats) -> Floats:
    """Follow a parabola across each cell of a table, and search only in the cells with a corner, a gap or a pole."""
    x, is_smooth = _table(density)
    place = (scores.clip(-_REACH, _REACH) + _REACH) * (len(is_smooth) / (2 * _REACH))
    cell = np.minimum(place.astype(np.intp), len(is_smooth) - 1)
    found, is_rough = _parabola(x, cell, place - cell), ~is_smooth[cell] | (np.abs(scores) > _REACH)
    found[is_rough] = density.quantiles(scores[is_rough])
    return found


def _parabola(x: Floats, cell: Ints, share: Floats | float) -> Floats:
    """Return the value part of the way across some cells. `x` has four points to a cell, and one more at the end."""
    start, middle, end = x[4 * cell], x[4 * cell + 2], x[4 * cell + 4]
    return start + share * (end - start + (1 - share) * 2 * (2 * middle - start - end))


@remembered(64)
def _table(density: Density) -> tuple[Floats, Bools]:
    """Return evenly spaced quantiles, and whether a parabola meets them in each cell."""
    x, cells = density.quantiles(np.linspace(-_REACH, _REACH, 4 * _KNOTS + 1)), np.arange(_KNOTS)
    misses = np.maximum(*(np.abs(_parabola(x, cells, i / 4) - x[i::4]) for i in (1, 3)))
    return x, (misses < _TOLERANCE * np.diff(x[::4])) & (np.diff(np.searchsorted(density.kinks, x[::4])) == 0)


def _count_quantiles(density: Density, scores: Floats) -> Floats:
    """Look a count's quantiles up in a table, and search for those that lie outside it."""
    first, cumulative = _cumulative_probabilities(density)
    positions = cumulative.searchsorted(special.ndtr(scores))
    x = first + positions
    is_beyond = (positions == 0) | (positions == len(cumulative)) | (np.abs(scores) > _REACH)
    if is_beyond.any():
        x[is_beyond] = density.quantiles(scores[is_beyond])
    return x


@remembered(2048)
def _cumulative_probabilities(density: Density) -> tuple[float, Floats]:
    """Return a count just below the likely ones, and P(X ≤ x) for x from that count upwards."""
    low, high = density.quantiles(np.array([-_REACH, _REACH]))
    counts = np.arange(low, min(high + 1, low + _MOST_COUNTS))
    below, _ = density.tails(np.array([low - 1]))
    return float(low - 1), np.cumsum(np.append(below, np.exp(density.log_density(counts))))
