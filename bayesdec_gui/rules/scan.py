"""The points at which the search for thresholds starts, placed to follow the shape of every class's density."""

import math
from collections.abc import Sequence

import numpy as np

from bayesdec_gui.model.likelihoods.density import Density
from bayesdec_gui.util.arrays import Floats, distinct, smallest_step
from bayesdec_gui.util.remembering import remembered

# The normal scores of the quantiles to scan. They are off-centre on purpose: textbook thresholds are round numbers,
# and hitting one exactly costs extra rounds of subdivision.
_Z_SCORES = np.linspace(-7.53, 7.57, 121)
_OUTWARD = np.geomspace(0.02, 1e4, 20)  # distances into an unbounded tail, in widths of the scanned quantiles
_INWARD = 10.0 ** -np.array([0.5, 1, 2, 4, 8, 16, 32, 64, 128])  # shares of the distance left to a support's edge
_NEGLIGIBLE_MASS = 1e-12
_FEW_PARTS = 6  # with more, their points overlap so much that thinning them saves time


def scan_points(densities: Sequence[Density], stride: int = 1, with_tails: bool = True) -> Floats:
    """Return sorted points that resolve every component, with one on each side of each corner and edge.

    Only every `stride`-th quantile is used. Points in the far tails are included only if `with_tails` is true.
    """
    return _scan_points(tuple(densities), stride, with_tails)


@remembered(16)
def _scan_points(densities: tuple[Density, ...], stride: int, with_tails: bool) -> Floats:
    parts = [part for density in densities for _, part in density.parts]
    by_part = [_points_for(part, stride, with_tails) for part in parts]
    points = np.concatenate(by_part)
    if len(parts) > _FEW_PARTS:
        spacing = np.concatenate(list(map(spacings, by_part)))
        first = np.unique(lattice_cells(points, spacing), return_index=True)[1]
        points = _without_spare_points(points[first], spacing[first]) if with_tails else points[first]
    edges = break_points(densities)
    if densities[0].counts:
        return distinct(np.round(np.concatenate([points, edges - 1, edges, edges + 1])))
    # No point lies on an edge, so a change of action there is bracketed evenly and lands exactly on it.
    points = points[(np.abs(points[:, None] - edges) > smallest_step(edges)).all(axis=1)]
    return distinct(np.concatenate([points, edges - smallest_step(edges), edges + smallest_step(edges)]))


def _without_spare_points(points: Floats, spacing: Floats) -> Floats:
    """Drop each point whose lattice cell holds a finer one, as where one class's tail runs under other classes."""
    cells, steps, kept = lattice_cells(points, spacing), _lattice_steps(spacing), np.empty(0)
    for step in distinct(steps):
        middles = cells[steps == step]
        is_empty = kept.searchsorted(middles - step / 2) == kept.searchsorted(middles + step / 2)
        kept = np.sort(np.concatenate([kept, points[steps == step][is_empty]]))
    return kept


def _lattice_steps(spacing: Floats) -> Floats:
    return np.exp2(np.floor(np.log2(spacing.clip(1e-290, 1e290))))


def break_points(densities: Sequence[Density]) -> Floats:
    """Return the sorted points at which some density may jump or turn a corner: its kinks and its support's edges."""
    return _break_points(tuple(densities))


@remembered(16)
def _break_points(densities: tuple[Density, ...]) -> Floats:
    parts = [part for density in densities for _, part in density.parts]
    return distinct(np.concatenate([_support_edges(parts), *(part.kinks for part in parts)]))


def spacings(points: Floats) -> Floats:
    """Return the distance from each of some points, in any order, to the nearest other."""
    order = np.argsort(points)
    gaps, nearest = np.diff(points[order], prepend=-np.inf, append=np.inf), np.empty(len(points))
    nearest[order] = np.minimum(gaps[:-1], gaps[1:])
    return nearest


def lattice_cells(points: Floats, spacing: Floats) -> Floats:
    """Return for each point the middle of its cell, on a lattice of powers of 2 no coarser than the point's spacing.

    Where many classes overlap, one point for each cell resolves them all, and is far less work than all their points.
    """
    step = _lattice_steps(spacing)
    with np.errstate(over="ignore"):
        middles = (np.floor(points / step) + 0.5) * step
    return np.where(np.isfinite(middles), middles, points)


def unresolvable_probability(densities: Sequence[Density], priors: Floats) -> float:
    """Return the probability of cases so near an edge shared by several classes that floats cannot separate them."""
    edges = distinct(_support_edges([part for density in densities for _, part in density.parts]))
    if densities[0].counts or not len(edges):
        return 0.0
    masses = priors[:, None] * [
        density.mass(edges - smallest_step(edges), edges + smallest_step(edges)) for density in densities
    ]
    return float(masses[:, (masses > _NEGLIGIBLE_MASS).sum(axis=0) > 1].sum())


def _support_edges(parts: Sequence[Density]) -> Floats:
    return np.array([edge for part in parts for edge in part.support if math.isfinite(edge)])


@remembered(4096)
def _points_for(density: Density, stride: int, with_tails: bool) -> Floats:
    """Return the unsorted scan points for one density that is not a mixture."""
    quantiles = density.quantiles(_Z_SCORES[::stride])
    quantiles = quantiles[np.isfinite(quantiles)]
    if not with_tails:
        return np.concatenate([quantiles, density.turning_points])
    first, last = quantiles[0], quantiles[-1]
    # A count's span is at least 1, and no span is so large that the outward points would overflow.
    span = min(max(last - first, 1.0 if density.counts else 0.0), 1e295)
    low, high = density.support
    before = low + (first - low) * _INWARD if math.isfinite(low) else first - span * _OUTWARD
    after = high - (high - last) * _INWARD if math.isfinite(high) else last + span * _OUTWARD
    return np.concatenate([before, quantiles, after, density.turning_points])
