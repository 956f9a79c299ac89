"""Finds where a curve needs more points, if the straight lines between them are to stay true to its function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from bayesdec_gui.display.charts.marks import Range
from bayesdec_gui.display.charts.scales import Scale
from bayesdec_gui.util.arrays import Bools, Floats, blocks, distinct, smallest_step

T = TypeVar("T")
_Curves = tuple[Floats, Floats]  # x, and y as series × points
# The pixels of the largest figure that is provided for: a full screen, or a page's width at 300 dpi.
_WIDTH, _HEIGHT = 2000, 1200
_TOLERANCE = 0.5  # pixels
_MOST_PIECES = 12  # into which one round cuts a cell, which is the stretch between two neighbouring points
_PIECES_AT_A_PEAK = 4
_MOST_BEND = 8 * _TOLERANCE  # a change of slope times a width
_LEVEL = 1e-3  # pixels; a series that moves less than this along a block of points is straight there
_FEW_SERIES = 12
_MOST_ROUNDS = 8
_MOST_NEW_POINTS = 20_000


@dataclass(frozen=True)
class Tracer:
    """Chooses the points of curves for a plot with these axes, which is one of `rows` that share a figure's height."""

    x_range: Range
    y_range: Range
    x_scale: Scale = Scale.LINEAR
    y_scale: Scale = Scale.LINEAR
    rows: int = 1
    whole_x: bool = False
    """Whether the functions exist at whole numbers only."""

    def trace(self, function: Callable[[Floats], Floats], x: Floats, y: Floats | None = None) -> Floats:
        """Return the sorted points `x` with as many more as the curves need, or `x` itself if they need none.

        `function` gives series × points, and `y` is its value at `x` if that is known. The first points must show some
        sign of every bump.
        """

        def with_points(curves: _Curves, new: Floats) -> _Curves:
            at = curves[0].searchsorted(new)
            return np.insert(curves[0], at, new), np.insert(curves[1], at, function(new), axis=1)

        return self.refine((x, function(x) if y is None else y), lambda curves: curves, with_points)[0]

    def refine(self, samples: T, curves_of: Callable[[T], _Curves], with_points: Callable[[T, Floats], T]) -> T:
        """Do as `trace` does for `samples` of any kind, given how to get their curves and to add points to them."""
        added = 0
        for _ in range(_MOST_ROUNDS):
            new = self._missing(*curves_of(samples))
            if not len(new) or added > _MOST_NEW_POINTS:
                break
            samples, added = with_points(samples, new), added + len(new)
        return samples

    def _missing(self, x: Floats, y: Floats) -> Floats:
        """Return points that divide each cell in which some curve may stray from its chord."""
        if len(x) < 3:
            return x[:0]
        (left, right), along = self.x_scale.range_of_positions(self.x_range), self.x_scale.positions(x)
        widths = np.maximum((along[1:] - along[:-1]) * (_WIDTH / (right - left)), 1e-12)
        cells = self._may_stray(widths, y).nonzero()[0]
        if not len(cells):
            return x[:0]
        pieces = np.ceil(widths[cells] / _TOLERANCE).clip(2, _MOST_PIECES).astype(np.intp)
        pieces[widths[cells] <= _TOLERANCE] = _PIECES_AT_A_PEAK
        # From here on, there is one entry for each new point.
        cell = np.repeat(cells, pieces - 1)
        share = (1 + np.arange(len(cell)) - cell.searchsorted(cell)) / np.repeat(pieces, pieces - 1)
        new = self.x_scale.values(along[cell] + share * (along[cell + 1] - along[cell]))
        new = np.round(new) if self.whole_x else new
        # The two sides of a jump are neighbouring floats but one, and the value between them belongs to neither.
        room = smallest_step(new)
        return distinct(new[(new - x[cell] > room) & (x[cell + 1] - new > room)])

    def _may_stray(self, widths: Floats, y: Floats) -> Bools:
        """Mark the cells that the bends at their ends show to be too wide. `widths` are in pixels."""
        (bottom, top), height = self.y_scale.range_of_positions(self.y_range), _HEIGHT / self.rows
        span, longer, strays = top - bottom, np.maximum(widths[1:], widths[:-1]), np.zeros(len(widths), bool)
        for inner in blocks(len(longer), len(y)):
            cells = slice(inner.start, inner.stop + 1)
            positions = self.y_scale.positions(y[:, inner.start : inner.stop + 2])
            if len(y) > _FEW_SERIES:
                with np.errstate(invalid="ignore", over="ignore"):
                    positions = positions[~(positions.max(axis=1) - positions.min(axis=1) < _LEVEL * span / height)]
            pixels = (np.minimum(np.maximum(positions, bottom - span), top + span) - bottom) * (height / span)
            _mark_strays(strays[cells], pixels, widths[cells], longer[inner], height)
        return strays


def _mark_strays(strays: Bools, pixels: Floats, widths: Floats, longer: Floats, height: float) -> None:
    """Mark the cells in which some series may stray. `longer` has the greater width beside each inner point."""
    slopes = (pixels[:, 1:] - pixels[:, :-1]) / widths
    # A chord of width h strays by h/8 of the change of slope at its end if the curve is smooth, and by up to h/4 if it
    # hides a corner.
    bends = np.abs(slopes[:, 1:] - slopes[:, :-1])
    found = (bends > _MOST_BEND / longer).ravel().nonzero()[0]
    if not len(found):
        return
    series, point = np.divmod(found, len(longer))
    before, after, bend = slopes[series, point], slopes[series, point + 1], bends[series, point]
    is_peak = (before * after < 0) & (np.abs(pixels[series, point + 1] - height / 2) < height)
    # On a steep stretch, a large error in y is a small distance from the line. At a peak it is not.
    across = np.where(is_peak, bend, bend / np.hypot(1, np.minimum(np.abs(before), np.abs(after))))
    is_jump = np.minimum(widths[point], widths[point + 1]) < 1e-9
    for cell in (point, point + 1):
        can_hide = (widths[cell] > _TOLERANCE) | (is_peak & ~is_jump)
        strays[cell[can_hide & (across * widths[cell] > _MOST_BEND)]] = True
