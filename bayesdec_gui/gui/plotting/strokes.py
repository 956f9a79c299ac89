"""Strokes a chart's curves: as separate segments on the screen, where that is quicker, and as paths in a file."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter
from shiboken6 import wrapInstance

from bayesdec_gui.display.charts.marks import Curve
from bayesdec_gui.gui.plotting.geometry import path_through
from bayesdec_gui.gui.plotting.shapes import curve_pen, is_on_screen
from bayesdec_gui.gui.plotting.thinning import Line
from bayesdec_gui.gui.widgets.theme import GREYSCALE, Theme

_OVERLAP = 0.4  # pixels by which a segment runs on into the next, so that their soft ends leave no seam
_FARTHEST = 3e4  # pixels, beyond which Qt's whole numbers cannot hold the end of a segment


class Strokes:
    """Holds some curves in pixels, each of at least two points and broken wherever y is NaN.

    Qt fills the outline of a path in a time that grows as the square of its level stretches. Segments have no outline.
    """

    def __init__(self, curves: Sequence[Line]) -> None:
        self._curves = curves
        ends = np.array(list(accumulate(len(x) for x, _ in curves)))
        x, y = map(np.concatenate, zip(*curves, strict=True))
        points = np.empty(len(x), complex)
        points.real, points.imag = x, y
        steps = points[1:] - points[:-1]
        steps[ends[:-1] - 1] = np.nan
        lengths = np.abs(steps)
        is_joined = lengths >= 0
        steps *= _OVERLAP / np.fmax(lengths, _OVERLAP)
        segments = np.empty((len(steps), 2), complex)
        segments[:, 0], segments[:, 1] = points[:-1], points[1:]
        segments[1:, 0] -= steps[1:] * is_joined[:-1]
        segments[:-1, 1] += steps[:-1] * is_joined[1:]
        drawn = (lengths > 0).nonzero()[0]
        self._segments = segments.take(drawn, axis=0)
        self._address: int = self._segments.__array_interface__["data"][0]
        self._firsts: list[int] = [0, *drawn.searchsorted(ends - 1).tolist()]  # the first segment of each curve
        left, top, right, bottom = np.fmin.reduce(x), np.fmin.reduce(y), np.fmax.reduce(x), np.fmax.reduce(y)
        self._is_near = left > -_FARTHEST and right < _FARTHEST
        self.extent = QRectF(left, top, right - left, bottom - top) if len(drawn) else QRectF()
        """The rectangle that holds every curve."""

    def paint(self, painter: QPainter, theme: Theme, marks: Sequence[Curve], first: int) -> None:
        """Paint the curves from the `first` on, each with the look of one of the marks."""
        is_quick = self._is_near and is_on_screen(painter) and painter.opacity() == 1 and theme is not GREYSCALE
        for i, mark in enumerate(marks, first):
            pen = curve_pen(theme, mark.colour_id, mark.width, mark.dash, mark.opacity)
            # Dashes would start again in each segment, and the overlaps would show through a pale line.
            if is_quick and mark.dash == "solid" and mark.opacity == 1:
                painter.setPen(pen)
                self._paint_segments(painter, self._firsts[i], self._firsts[i + 1])
            else:
                painter.strokePath(path_through(*self._curves[i]), pen)

    def sketch(self, painter: QPainter) -> None:
        """Paint every curve with the painter's own pen, which must be a hairline."""
        self._paint_segments(painter, 0, len(self._segments))

    def _paint_segments(self, painter: QPainter, start: int, stop: int) -> None:
        if start < stop:  # Qt reads the rows of the array where they lie, since each is laid out as a QLineF is
            painter.drawLines(wrapInstance(self._address + start * self._segments.strides[0], QLineF), stop - start)
