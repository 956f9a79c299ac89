"""Painting regions, heat maps and points."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from bayesdec_gui.charts.marks import Dash, Dot, Ramp, Shape
from bayesdec_gui.core.arrays import Floats
from bayesdec_gui.gui.panes.geometry import Frame, hatching, path_through
from bayesdec_gui.gui.theme import Theme
from bayesdec_gui.words.inks import REJECTED, Ink

SMOOTH = QPainter.RenderHint.Antialiasing
AREA_OPACITY = 0.38
_DASHES: dict[Dash, list[float]] = {"dashed": [4, 3], "dotted": [1.5, 3]}


def pen(theme: Theme, ink: Ink, width: float = 1.0, dash: Dash = "solid", alpha: float = 1.0) -> QPen:
    made = QPen(theme.colour(ink, alpha), width, c=Qt.PenCapStyle.FlatCap)
    if dash != "solid":
        made.setDashPattern(_DASHES[dash])
    return made


def paint_region(painter: QPainter, theme: Theme, rect: QRectF, ink: Ink, opacity: float = 0.1) -> None:
    painter.setRenderHint(SMOOTH, False)
    painter.fillRect(rect, theme.colour(ink, 0.06 if ink == REJECTED else opacity))
    if ink == REJECTED and (lines := hatching(rect)):
        painter.setPen(pen(theme, ink, alpha=0.26 + opacity))
        painter.drawLines(lines)  # at 45°, so crisp without smoothing
    painter.setRenderHint(SMOOTH)


def shade(theme: Theme, ink: Ink, share: float) -> QColor:
    """A step of a heat map, from nearly the paper's colour to nearly the ink's."""
    paper, full = np.array(QColor(theme.paper).getRgbF()), np.array(theme.colour(ink).getRgbF())
    return QColor.fromRgbF(*(paper + (0.04 + 0.8 * share) * (full - paper)))


def _path(frame: Frame, rings: Sequence[Floats]) -> QPainterPath:
    path = QPainterPath()
    for ring in rings:
        # Far outside the frame, coordinates only slow Qt down.
        x, y = (frame.xs(ring[:, 0]), (frame.y_range[1] - ring[:, 1]) / frame.pixel.y)
        path.addPath(path_through(x.clip(-1e6, 1e6), y.clip(-1e6, 1e6)))
    return path


def paint_shape(painter: QPainter, theme: Theme, frame: Frame, shape: Shape) -> None:
    path = _path(frame, shape.rings)
    if not shape.region:
        painter.strokePath(path, pen(theme, shape.ink, shape.width))
    elif shape.ink == REJECTED:
        painter.save()
        painter.setClipPath(path, Qt.ClipOperation.IntersectClip)
        paint_region(painter, theme, path.boundingRect() & frame.rect, shape.ink, Shape.OPACITY)
        painter.restore()
    else:
        painter.setRenderHint(SMOOTH, False)  # its edge lies under the boundary line
        painter.fillPath(path, theme.colour(shape.ink, Shape.OPACITY))
        painter.setRenderHint(SMOOTH)


def paint_ramp(painter: QPainter, theme: Theme, frame: Frame, ramp: Ramp) -> None:
    for step, rings in enumerate(ramp.layers):
        painter.fillPath(_path(frame, rings), shade(theme, ramp.ink, step / max(len(ramp.layers) - 1, 1)))


def paint_dot(painter: QPainter, theme: Theme, at: QPointF, dot: Dot) -> None:
    paper, colour = QColor(theme.paper), theme.colour(dot.ink)
    if dot.role == "handle":
        painter.setPen(QPen(colour, 1.5))
        painter.setBrush(paper)
        painter.drawRect(QRectF(at.x() - 3.5, at.y() - 3.5, 7, 7))
        return
    radius = {"value": 4, "centre": 5.5, "observation": 6.5}[dot.role]
    painter.setPen(QPen(paper, 1.0 if dot.role == "value" else 1.5))
    painter.setBrush(colour)
    painter.drawEllipse(at, radius, radius)
    if dot.role == "observation":
        painter.setBrush(paper)
        painter.drawEllipse(at, 1.5, 1.5)
