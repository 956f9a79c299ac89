"""Cuts the range of one number into cells that are narrow enough for every class's density to be smooth in each."""

from typing import NamedTuple

import numpy as np

from bayesdec_gui.model.likelihoods.features import Distribution, log_densities
from bayesdec_gui.rules.scan import break_points, lattice_cells, spacings
from bayesdec_gui.util.arrays import Floats, Ints, log

_REACH = 8.0  # in normal scores; under 1e-15 of a class lies beyond
_SCORE_COUNTS = (65, 33, 17, 9, 5)  # the most quantiles of each density that there is room for
_WIDE_RATIO = 2.0  # a stretch whose ends' distances from a pole or 0 differ by more is cut on a log scale
_LEAST_DISTANCE = 1e-300
_NODES, _PROBE = (0.07, 0.5, 0.93), 0.26  # shares of a cell; a parabola through the first is furthest off at the last
_PARABOLA_ERRORS = (2e-6, 2e-4)  # the most in a log probability, for a likely cell and for a rare one
_PARABOLA_MASS = 1e-9  # between those, the most probability
_NEGLIGIBLE_LOG = -60.0


class _Stretches(NamedTuple):
    """Holds intervals, each with the point from which its log scale runs, or NaN if its scale is even."""

    low: Floats
    high: Floats
    anchor: Floats

    def at(self, shares: Floats | float) -> tuple[Floats, Floats]:
        """Return the point some share of the way across each interval, and its derivative by that share."""
        slope = self.high - self.low
        x = self.low + shares * slope
        if len(wide := np.flatnonzero(~np.isnan(self.anchor))):
            start, end = self.low[wide] - self.anchor[wide], self.high[wide] - self.anchor[wide]
            log_start = np.log(np.abs(start))
            growth = np.log(np.abs(end)) - log_start
            distance = np.sign(start) * np.exp(log_start + growth * np.broadcast_to(shares, x.shape)[wide])
            x[wide], slope[wide] = self.anchor[wide] + distance, distance * growth
        return x, slope

    def only(self, which: Ints) -> "_Stretches":
        return _Stretches._make(column[which] for column in self)


class Cells:
    """Gives each class's probability of each cell, as its density at a point of the cell times the cell's width.

    At a point that is drawn evenly within its cell, that is unbiased. The two ends of the line and the cells beside a
    pole have no bounded density × width, so they take their exact probabilities. They hold under 1e-15 of a class, or
    else values that floats cannot tell apart.
    """

    def __init__(self, feature: Distribution, wanted: int, most: int) -> None:
        """Make about `wanted` cells, or up to about `most` if the classes lie so far apart that they need them."""
        self._feature, self._counts = feature, feature.per_class[0].counts
        poles = np.empty(0) if self._counts else feature.poles
        edges = _edges(feature, poles, most // 4)
        low, high = edges[:-1], edges[1:]
        at_pole = np.isin(low, poles) | np.isin(high, poles)
        lumps = np.append([-np.inf, edges[-1]], low[at_pole]), np.append([edges[0], np.inf], high[at_pole])
        self._lumps = log(np.array([each.mass(*lumps) for each in feature.per_class]))
        low, high = low[~at_pole], high[~at_pole]
        stretches = _Stretches(low, high, np.full(len(low), np.nan) if self._counts else _anchors(low, high, poles))
        pieces = self._pieces(stretches, wanted, most)
        stretch = np.repeat(np.arange(len(low)), pieces)
        place, parents = np.arange(len(stretch)) - (pieces.cumsum() - pieces)[stretch], stretches.only(stretch)
        low, high = (parents.at((place + side) / pieces[stretch])[0] for side in (0, 1))
        if self._counts:
            low, high = np.round(low + 0.5) - 0.5, np.round(high + 0.5) - 0.5
        self._cells = _Stretches(low, high, parents.anchor)
        self.groups = np.append(pieces.cumsum() - pieces, len(low) + np.arange(self._lumps.shape[1]))
        """The first cell of each run that lies between two neighbouring quantiles."""
        middles = self._log_masses(self._cells, _NODES[1])
        self.middles = np.hstack([middles, self._lumps])
        """The log probabilities from the cells' middles, as classes × cells."""
        self.wide = np.flatnonzero(high - low > (1 if self._counts else 0))
        """The cells that hold more than one value, less those with exact probabilities."""
        self._fit_parabolas(middles)

    def _fit_parabolas(self, middles: Floats) -> None:
        """Follow each log probability across each cell by a parabola, and mark the cells in which one strays."""
        shares = _NODES[0], _NODES[2], _PROBE
        first, last, probe = (self._log_masses(self._cells, each) for each in shares)
        before, after, probed = (self._offsets(self._cells, np.full(middles.shape[1], each)) for each in shares)
        with np.errstate(all="ignore"):
            # In a cell of two counts the last node is the middle one, and a straight line is exact.
            falls = (first - middles) / before
            self._bends = np.where(after > 0, ((last - middles) / after - falls) / (after - before), 0.0)
            self._slopes = falls - self._bends * before
            misses = np.abs(middles + probed * (self._slopes + probed * self._bends) - probe)
            fits = misses <= (_PARABOLA_MASS / np.exp(middles.clip(_NEGLIGIBLE_LOG))).clip(*_PARABOLA_ERRORS)
        self._slopes[~fits] = self._bends[~fits] = 0.0
        self._is_rough = (~fits & (np.maximum(np.maximum(first, last), middles) > _NEGLIGIBLE_LOG)).any(axis=0)

    def _offsets(self, cells: _Stretches, shares: Floats) -> Floats:
        """Return how far past its cell's middle each point lies: as a share, or in whole counts."""
        if not self._counts:
            return shares - _NODES[1]
        widths = cells.high - cells.low
        return np.minimum(np.floor(shares * widths), widths - 1) - np.floor(_NODES[1] * widths)

    def _pieces(self, stretches: _Stretches, wanted: int, most: int) -> Ints:
        """Return how many cells to cut each stretch into: more where some class is likely, and in pairs."""
        sizes = np.exp(self._log_masses(stretches, 0.5).max(axis=0).clip(-200, 0) / 2)
        widths = stretches.high - stretches.low
        if self._counts and widths.sum() <= wanted:
            return widths.astype(np.intp)
        # A normal's middle stretch has a size of 0.3, and needs six cells.
        pieces = 2 * np.ceil(sizes * min(max(wanted / sizes.sum(), 20), most / sizes.sum()) / 2)
        return (np.minimum(pieces, widths) if self._counts else pieces).astype(np.intp)

    def _log_masses(self, cells: _Stretches, shares: Floats | float) -> Floats:
        x, widths = cells.at(shares)
        if self._counts:
            x = np.floor(x + 0.5).clip(None, cells.high - 0.5)
        return log_densities(self._feature.per_class, x) + log(np.abs(widths))

    def at(self, cells: Ints, shares: Floats) -> Floats:
        """Return the log probabilities from a point some share of the way across some `wide` cells."""
        offsets = self._offsets(self._cells.only(cells), shares)
        logs = self._bends.take(cells, axis=1)
        logs *= offsets
        logs += self._slopes.take(cells, axis=1)
        logs *= offsets
        logs += self.middles.take(cells, axis=1)
        if len(rough := np.flatnonzero(self._is_rough[cells])):
            logs[:, rough] = self._log_masses(self._cells.only(cells[rough]), shares[rough])
        return logs


def _edges(feature: Distribution, poles: Floats, most: int) -> Floats:
    """Return quantiles of every density, thinned where they overlap, and each point where a density jumps or turns."""
    parts = list(dict.fromkeys(part for each in feature.per_class for _, part in each.parts))
    quantiles = np.array([each.rough_quantiles(np.linspace(-_REACH, _REACH, _SCORE_COUNTS[0])) for each in parts])
    for count in _SCORE_COUNTS:
        by_part = [np.unique(row[np.isfinite(row)]) for row in quantiles[:, :: (_SCORE_COUNTS[0] - 1) // (count - 1)]]
        points = np.concatenate(by_part)
        cells = lattice_cells(points, np.concatenate(list(map(spacings, by_part))))
        points = np.append(points[np.unique(cells, return_index=True)[1]], [points.min(), points.max()])
        if len(points) <= most:
            break
    if feature.per_class[0].counts:
        return np.unique(np.append(points - 0.5, points.max() + 0.5))
    beside_poles = [poles + side * np.maximum(4 * np.spacing(np.abs(poles)), _LEAST_DISTANCE) for side in (-1, 1)]
    is_clear = ((points[:, None] < beside_poles[0]) | (points[:, None] > beside_poles[1])).all(axis=1)
    turns = [x for each in parts for x in each.turning_points]
    return np.unique(np.concatenate([points[is_clear], break_points(feature.per_class), turns, *beside_poles]))


def _anchors(low: Floats, high: Floats, poles: Floats) -> Floats:
    """Return the pole or 0 from which each stretch spans the widest ratio of distances, or NaN if none is wide."""
    anchors = np.append(poles, 0.0)[:, None]
    with np.errstate(divide="ignore", invalid="ignore"):
        spans = np.abs(np.log(np.abs(high - anchors)) - np.log(np.abs(low - anchors)))
    spans[(low <= anchors) & (anchors <= high)] = 0.0
    return np.where(spans.max(axis=0) > np.log(_WIDE_RATIO), anchors[spans.argmax(axis=0), 0], np.nan)
