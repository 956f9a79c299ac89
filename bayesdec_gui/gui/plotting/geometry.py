"""Converts data units to pixels, and builds the paths and lines to paint.

Everything is drawn in pixels with ordinary pens, so the same code serves the screen, PNG, SVG and PDF.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import starmap

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainterPath, QPolygonF

from bayesdec_gui.display.charts.marks import Point, Range
from bayesdec_gui.util.arrays import Floats

HATCH_SPACING = 8  # pixels between diagonals, measured along x
_MOST_SHARED = 300  # points of a polygon that is used again


@dataclass(frozen=True)
class Frame:
    """Maps the ranges of data on show to a plot of `width` × `height` pixels, whose origin is at the top left."""

    x_range: Range
    y_range: Range
    width: float
    height: float
    tolerance: float = 0.3
    """How far, in pixels, a thinned curve may stray from any of its points."""

    @property
    def rect(self) -> QRectF:
        """The whole plot, in pixels."""
        return QRectF(0, 0, self.width, self.height)

    @cached_property
    def pixel(self) -> Point:
        """The width and height of one pixel, in data units."""
        (left, right), (bottom, top) = self.x_range, self.y_range
        return Point((right - left) / self.width, (top - bottom) / self.height)

    def x(self, value: float) -> float:
        """Convert an x value to pixels, clipped to one width outside the plot, as Qt hangs on infinite coordinates."""
        return min(max((value - self.x_range[0]) / self.pixel.x, -self.width), 2 * self.width)

    def y(self, value: float) -> float:
        """Convert a y value to pixels from the top, clipped to one height outside the plot."""
        return min(max((self.y_range[1] - value) / self.pixel.y, -self.height), 2 * self.height)

    def xs(self, values: Floats) -> Floats:
        """Convert an array of x values to pixels, without clipping."""
        return (values - self.x_range[0]) / self.pixel.x

    def ys(self, values: Floats) -> Floats:
        """Convert an array of y values to pixels from the top, clipped to one height outside the plot."""
        (bottom, top), step = self.y_range, self.pixel.y
        return (top - np.minimum(np.maximum(values, 2 * bottom - top), 2 * top - bottom)) / step

    def point(self, x: float, y: float) -> Point:
        """Convert a position in pixels to data units."""
        return Point(self.x_range[0] + x * self.pixel.x, self.y_range[1] - y * self.pixel.y)


def path_through(x: Floats, y: Floats) -> QPainterPath:
    """Return a path of straight lines through points in pixels, broken wherever y is NaN."""
    if math.isnan(y.dot(y)):
        return pg.arrayToQPath(x, y, connect="finite")
    path, (polygon, xs, ys) = QPainterPath(), (_shared_polygon if len(x) <= _MOST_SHARED else _polygon)(len(x))
    xs[:], ys[:] = x, y
    path.addPolygon(polygon)
    return path


def _polygon(count: int) -> tuple[QPolygonF, Floats, Floats]:
    """Return a polygon of so many points, with the arrays through which their x and y are set."""
    polygon = pg.functions.create_qpolygonf(count)
    points = pg.functions.ndarray_from_qpolygonf(polygon)
    return polygon, points[:, 0], points[:, 1]


_shared_polygon = cache(_polygon)  # making one takes longer than filling it, and a path copies its points


def hatching(rings: Sequence[Floats]) -> list[QLineF]:
    """Return the diagonal lines that hatch the inside of closed rings, each an array of points × 2 in pixels.

    They are cut to shape here, because Qt's hatch brushes become bitmaps in SVG and PDF, and its SVG writer never
    lifts a clip.
    """
    start, end = np.concatenate([ring[:-1] for ring in rings]), np.concatenate([ring[1:] for ring in rings])
    # Diagonal k is the line x + y = k·HATCH_SPACING. An edge crosses those between its two ends' values of k.
    first, last = (start[:, 0] + start[:, 1]) / HATCH_SPACING, (end[:, 0] + end[:, 1]) / HATCH_SPACING
    below = np.floor(np.minimum(first, last))
    counts = (np.floor(np.maximum(first, last)) - below).astype(np.intp)
    # From here on, there is one entry for each crossing of an edge and a diagonal.
    edge = np.repeat(np.arange(len(counts)), counts)
    diagonal = below[edge] + 1 + np.arange(len(edge)) - (np.cumsum(counts) - counts)[edge]
    points = start[edge] + ((diagonal - first[edge]) / (last - first)[edge])[:, None] * (end - start)[edge]
    # Along each diagonal, the crossings enter and leave the inside in turn, so each pair is one line.
    return list(starmap(QLineF, points[np.lexsort((points[:, 0], diagonal))].reshape(-1, 4).tolist()))


def hatching_of_rect(rect: QRectF) -> list[QLineF]:
    """Return what `hatching` does for a rectangle, in far less time."""
    left, top, right, bottom = rect.left(), rect.top(), rect.right(), rect.bottom()
    first, last = (math.floor(each / HATCH_SPACING) + 1 for each in (left + top, right + bottom))
    lines = []
    for total in range(first * HATCH_SPACING, last * HATCH_SPACING, HATCH_SPACING):  # of x and y along the diagonal
        start, end = max(left, total - bottom), min(right, total - top)
        lines.append(QLineF(start, total - start, end, total - end))
    return lines
