"""Knows which pixels of a plot show data, so that labels can keep off them."""

import math
from bisect import bisect
from collections.abc import Iterable
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen

from bayesdec_gui.gui.plotting.strokes import Strokes
from bayesdec_gui.util.arrays import Floats, Ints

_CELL = 2  # pixels along each side of a cell of the map


class Ink:
    """Collects the lines and the solid shapes of a plot's data, in pixels, and says whether a rectangle touches any.

    They are drawn on a coarse map, but only once some label comes near them.
    """

    def __init__(self, bounds: QRectF) -> None:
        self._bounds, self._extent = bounds, QRectF()
        self._lines: list[QPainterPath] = []
        self._curves: list[Strokes] = []
        self._fills: list[QPainterPath] = []
        self._boxes: list[QRectF] = []
        self._uprights: list[float] = []
        self._points: list[tuple[Floats, Floats]] = []

    def add_line(self, path: QPainterPath, filled: bool = False) -> None:
        """Add a line and, if `filled`, what it encloses."""
        (self._fills if filled else self._lines).append(path)
        self._extent |= path.controlPointRect().adjusted(-2, -2, 2, 2)

    def add_curves(self, curves: Strokes) -> None:
        """Add the curves of a chart."""
        self._curves.append(curves)
        self._extent |= curves.extent.adjusted(-2, -2, 2, 2)

    def add_boxes(self, boxes: Iterable[QRectF]) -> None:
        """Add solid rectangles, such as bars or the bounds of dots."""
        for box in boxes:
            self._boxes.append(box)
            self._extent |= box

    def add_points(self, x: Floats, y: Floats) -> None:
        """Add the points of a scatter plot, which must lie inside the plot."""
        self._points.append((x, y))
        self._extent |= self._bounds

    def add_uprights(self, xs: Iterable[float]) -> None:
        """Add vertical lines of the plot's whole height. Unlike the rest, they may be added after a label is placed."""
        self._uprights = sorted([*self._uprights, *xs])

    def touches(self, rect: QRectF) -> bool:
        """Return whether a label in this rectangle would come within a pixel of any data."""
        if not (self._uprights or rect.intersects(self._extent)):
            return False
        box = rect.toRect()
        left, top, width, height = box.x(), box.y(), box.width(), box.height()
        if bisect(self._uprights, left - 1) != bisect(self._uprights, left + width + 1):
            return True
        rows = slice(max(top - 1, 0) // _CELL, (top + height) // _CELL + 1)
        columns = slice(max(left - 1, 0) // _CELL, (left + width) // _CELL + 1)
        return rect.intersects(self._extent) and bool(np.count_nonzero(self._map[rows, columns]))

    @cached_property
    def _map(self) -> NDArray[np.uint32]:
        """The cells as rows × columns, each 0 unless some data is in it."""
        rows, columns = (math.ceil(side / _CELL) for side in (self._bounds.height(), self._bounds.width()))
        cells, ink = np.zeros((rows, columns), np.uint32), QColor(Qt.GlobalColor.white)
        image = QImage(cells.data, columns, rows, QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            painter.scale(1 / _CELL, 1 / _CELL)
            painter.setPen(QPen(ink, 0))
            for curves in self._curves:
                curves.sketch(painter)
            for path in self._lines:
                painter.drawPath(path)
            painter.setBrush(ink)
            for path in self._fills:
                painter.drawPath(path)
            painter.drawRects(self._boxes)
        for x, y in self._points:
            for right, down in product((-1.0, 1.0), repeat=2):  # a point is a little larger than a cell
                cells[_cells(y + down, rows), _cells(x + right, columns)] = 1
        return cells


def _cells(pixels: Floats, count: int) -> Ints:
    return (pixels / _CELL).astype(np.intp).clip(0, count - 1)
