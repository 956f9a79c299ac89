"""Leaves out what a later mark would paint over, which is most of a chart with many classes."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from bayesdec_gui.display.charts.marks import Curve, Dot, Mark
from bayesdec_gui.gui.plotting.geometry import Frame

_FEW_MARKS = 12  # so few are quicker to paint than to compare
_STEPS_IN_A_PIXEL = 4


def without_hidden_parts(marks: Sequence[Mark], frame: Frame) -> Iterator[Mark]:
    """Yield the marks in order, less the ends of curves and the dots that lie under later ones like them."""
    for look, run in groupby(marks, _look):
        alike = list(run)
        if look is None or len(alike) <= _FEW_MARKS:
            yield from alike
        elif isinstance(alike[0], Curve):
            yield from _uncovered_curves([each for each in alike if isinstance(each, Curve)], frame)
        else:
            yield from _uncovered_dots([each for each in alike if isinstance(each, Dot)], frame)


def _look(mark: Mark) -> object:
    """Return a value that is equal for marks which cover each other where they coincide, or None for any other."""
    if isinstance(mark, Curve) and mark.opacity == 1 and mark.dash == "solid":
        return id(mark.x), mark.width
    return "value" if isinstance(mark, Dot) and mark.role == "value" else None


def _uncovered_curves(curves: Sequence[Curve], frame: Frame) -> Iterator[Curve]:
    """Yield the stretch of each curve from where it first leaves the next one to where it last joins it."""
    differs = np.empty((len(curves) - 1, len(curves[0].x)), bool)
    scale, above, below = _STEPS_IN_A_PIXEL / frame.pixel.y, np.empty(differs.shape[1]), np.empty(differs.shape[1])
    with np.errstate(over="ignore"):
        np.rint(curves[0].y * scale, out=below)
        for row, curve in zip(differs, curves[1:], strict=True):  # one at a time, to stay in the processor's cache
            np.rint(np.multiply(curve.y, scale, out=above), out=above)
            np.not_equal(above, below, out=row)
            above, below = below, above
    for curve, row in zip(curves, map(np.ndarray.tobytes, differs), strict=False):
        if (start := row.find(True)) >= 0:
            part = slice(max(start - 1, 0), row.rfind(True) + 2)
            yield Curve(curve.x[part], curve.y[part], curve.width, colour_id=curve.colour_id)
    yield curves[-1]


def _uncovered_dots(dots: Sequence[Dot], frame: Frame) -> Iterator[Dot]:
    """Yield the last dot at each place."""
    x, y = np.array([[each.at.x for each in dots], [each.at.y for each in dots]])
    columns, rows = np.rint(_STEPS_IN_A_PIXEL * np.array([frame.xs(x), frame.ys(y)])).tolist()
    last_at = {place: i for i, place in enumerate(zip(columns, rows, strict=True))}
    return (dots[i] for i in sorted(last_at.values()))
