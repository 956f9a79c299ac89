"""The points at which to look first: wherever some class's density has features of its own."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from bayesdec_gui.core.model.likelihoods.density import Density
from bayesdec_gui.core.util.arrays import Floats, smallest_step

# Off-centre on purpose: textbook thresholds are round numbers, and hitting one exactly costs rounds.
_SCORES = np.linspace(-7.53, 7.57, 121)
_OUTWARD = np.geomspace(0.02, 1e4, 20)
_INWARD = 10.0 ** -np.array([0.5, 1, 2, 4, 8, 16, 32, 64, 128])


def scan_points(densities: Sequence[Density], stride: int = 1, reach: bool = True) -> Floats:
    """Sorted points that resolve every component, with one on each side of each edge of a support.

    A `stride` keeps only some of the quantiles. Without `reach`, there are no points in the far tails.
    """
    parts = [part for density in densities for _, part in density.parts]
    points = np.concatenate([_landmarks(part, stride, reach) for part in parts])
    edges = _edges(parts)
    if densities[0].counts:
        return np.unique(np.round(np.concatenate([points, edges - 1, edges, edges + 1])))
    # No point lies on an edge, so a change of action there is bracketed evenly and lands exactly on it.
    points = points[(np.abs(points[:, None] - edges) > smallest_step(edges)).all(axis=1)]
    return np.unique(np.concatenate([points, edges - smallest_step(edges), edges + smallest_step(edges)]))


def unresolved(densities: Sequence[Density], priors: Floats) -> float:
    """The probability that rival classes pile up against one edge, nearer to it than floats can tell apart."""
    edges = np.unique(_edges([part for density in densities for _, part in density.parts]))
    if densities[0].counts or not len(edges):
        return 0.0
    masses = priors[:, None] * [
        density.mass(edges - smallest_step(edges), edges + smallest_step(edges)) for density in densities
    ]
    return float(masses[:, (masses > 1e-12).sum(axis=0) > 1].sum())


def _edges(parts: Sequence[Density]) -> Floats:
    return np.array([edge for part in parts for edge in part.support if math.isfinite(edge)])


@functools.lru_cache(maxsize=4096)
def _landmarks(density: Density, stride: int, reach: bool) -> Floats:
    quantiles = density.quantiles(_SCORES[::stride])
    quantiles = quantiles[np.isfinite(quantiles)]
    if not reach:
        return np.concatenate([quantiles, density.kinks])
    first, last = quantiles[0], quantiles[-1]
    span = min(max(last - first, float(density.counts)), 1e295)
    low, high = density.support
    before = low + (first - low) * _INWARD if math.isfinite(low) else first - span * _OUTWARD
    after = high - (high - last) * _INWARD if math.isfinite(high) else last + span * _OUTWARD
    return np.concatenate([before, quantiles, after, density.kinks])
