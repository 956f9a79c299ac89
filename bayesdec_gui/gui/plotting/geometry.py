"""From data to pixels. All is drawn in pixels with ordinary pens, so one painter serves every device."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import starmap

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainterPath

from bayesdec_gui.charts.marks import Point, Range
from bayesdec_gui.core.util.arrays import Floats

HATCH_SPACING = 8


@dataclass(frozen=True)
class Frame:
    x_range: Range
    y_range: Range
    width: float
    height: float
    tolerance: float = 0.1
    """How far, in pixels, a thinned curve may stray."""

    @property
    def rect(self) -> QRectF:
        return QRectF(0, 0, self.width, self.height)

    @cached_property
    def pixel(self) -> Point:
        (left, right), (bottom, top) = self.x_range, self.y_range
        return Point((right - left) / self.width, (top - bottom) / self.height)

    def x(self, value: float) -> float:
        """Held a little outside the frame, because Qt hangs on infinite coordinates."""
        return min(max((value - self.x_range[0]) / self.pixel.x, -self.width), 2 * self.width)

    def y(self, value: float) -> float:
        return min(max((self.y_range[1] - value) / self.pixel.y, -self.height), 2 * self.height)

    def xs(self, values: Floats) -> Floats:
        return (values - self.x_range[0]) / self.pixel.x

    def ys(self, values: Floats) -> Floats:
        (bottom, top), step = self.y_range, self.pixel.y
        return (top - np.minimum(np.maximum(values, 2 * bottom - top), 2 * top - bottom)) / step

    def point(self, x: float, y: float) -> Point:
        return Point(self.x_range[0] + x * self.pixel.x, self.y_range[1] - y * self.pixel.y)

    def thinned(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """The curve in pixels, with points only as dense as its bending needs."""
        x, y = self.xs(x), self.ys(y)
        if len(x) < 5:
            return x, y
        run = np.maximum(x[1:] - x[:-1], 1e-9)
        slope = (y[1:] - y[:-1]) / run
        # A chord of length h strays by h²·y″/8, so each point earns this share of a vertex; NaN, a whole one.
        earned = np.fmin(np.sqrt(np.abs(slope[1:] - slope[:-1]) * (run[1:] + run[:-1]) / (16 * self.tolerance)), 1.0)
        vertices = earned.cumsum().astype(np.intp)
        keep = np.ones(len(x), bool)
        keep[2:-1] = vertices[1:] > vertices[:-1]  # a corner earns a whole one, and so is kept
        keep[1] = vertices[0] > 0
        return x[keep], y[keep]


def path_through(x: Floats, y: Floats) -> QPainterPath:
    if math.isnan(y.sum()):
        return pg.arrayToQPath(x, y, connect="finite")
    path, polygon = QPainterPath(), pg.functions.create_qpolygonf(len(x))
    points = pg.functions.ndarray_from_qpolygonf(polygon)
    points[:, 0], points[:, 1] = x, y
    path.addPolygon(polygon)
    return path


def hatching(rings: Sequence[Floats]) -> list[QLineF]:
    """Diagonals cut to the inside of closed rings (points × 2).

    Cut here, because Qt's hatch brushes become bitmaps in SVG and PDF, and its SVG writer never lifts a clip.
    """
    start, end = np.concatenate([ring[:-1] for ring in rings]), np.concatenate([ring[1:] for ring in rings])
    first, last = (start[:, 0] + start[:, 1]) / HATCH_SPACING, (end[:, 0] + end[:, 1]) / HATCH_SPACING
    below = np.floor(np.minimum(first, last))
    counts = (np.floor(np.maximum(first, last)) - below).astype(np.intp)
    edge = np.repeat(np.arange(len(counts)), counts)
    diagonal = below[edge] + 1 + np.arange(len(edge)) - (np.cumsum(counts) - counts)[edge]
    points = start[edge] + ((diagonal - first[edge]) / (last - first)[edge])[:, None] * (end - start)[edge]
    return list(starmap(QLineF, points[np.lexsort((points[:, 0], diagonal))].reshape(-1, 4).tolist()))


def corners(rect: QRectF) -> Floats:
    left, top, right, bottom = rect.left(), rect.top(), rect.right(), rect.bottom()
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
