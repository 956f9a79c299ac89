"""Painting regions, heat maps and points."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import compress

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QWidget

from bayesdec_gui.charts.marks import Area, Cloud, Dash, Dot, Ramp, Shape
from bayesdec_gui.core.tables.inks import REJECTED, Ink
from bayesdec_gui.core.util.arrays import Floats
from bayesdec_gui.gui.plotting.geometry import HATCH_SPACING, Frame, corners, hatching, path_through
from bayesdec_gui.gui.widgets.theme import Theme

SMOOTH = QPainter.RenderHint.Antialiasing
AREA_OPACITY = Area.opacity
DOUBT_OPACITY = 0.09
_REJECT_OPACITY = 0.06
_DASHES: dict[Dash, list[float]] = {"dashed": [4, 3], "dotted": [1.5, 3]}


@lru_cache(maxsize=1024)
def pen(theme: Theme, ink: Ink, width: float = 1.0, dash: Dash = "solid", alpha: float = 1.0) -> QPen:
    made = QPen(theme.colour(ink, alpha), width, c=Qt.PenCapStyle.FlatCap)
    if dash != "solid":
        made.setDashPattern(_DASHES[dash])
    return made


def _hatch(painter: QPainter, theme: Theme, rings: Sequence[Floats], strength: float) -> None:
    if lines := hatching(rings):
        painter.setPen(pen(theme, REJECTED, alpha=strength))
        painter.drawLines(lines)  # at 45°, so crisp without smoothing


@cache
def _hatch_brush(theme: Theme, strength: float, ratio: float) -> QBrush:
    """Many times quicker than lines, but a bitmap, and so for the screen only."""
    side = round(HATCH_SPACING * ratio)
    tile = QImage(8 * side, 8 * side, QImage.Format.Format_RGB32)
    tile.fill(theme.tint(REJECTED, _REJECT_OPACITY))
    with QPainter(tile) as painter:
        painter.setPen(pen(theme, REJECTED, ratio, alpha=strength))
        painter.drawLines([QLineF(i * side + side, -side, -side, i * side + side) for i in range(17)])
    tile.setDevicePixelRatio(ratio)
    return QBrush(tile)


def paint_region(painter: QPainter, theme: Theme, rect: QRectF, ink: Ink, opacity: float = 0.1) -> None:
    painter.setRenderHint(SMOOTH, False)
    if ink != REJECTED:
        painter.fillRect(rect, theme.tint(ink, opacity))
    elif isinstance(screen := painter.device(), QWidget):
        painter.fillRect(rect, _hatch_brush(theme, 0.26 + opacity, screen.devicePixelRatioF()))
    else:
        painter.fillRect(rect, theme.tint(ink, _REJECT_OPACITY))
        _hatch(painter, theme, [corners(rect)], 0.26 + opacity)
    painter.setRenderHint(SMOOTH)


def shade(theme: Theme, ink: Ink, share: float) -> QColor:
    """A step of a heat map, from nearly the paper's colour to nearly the ink's."""
    return theme.tint(ink, 0.04 + 0.8 * share)


def _in_pixels(frame: Frame, rings: Sequence[Floats]) -> list[Floats]:
    origin, (across, up) = (frame.x_range[0], frame.y_range[1]), frame.pixel
    return [((ring - origin) / (across, -up)).clip(-1e5, 1e5) for ring in rings]


def _path(rings: Sequence[Floats]) -> QPainterPath:
    path = QPainterPath()
    for ring in rings:
        path.addPath(path_through(*ring.T))
    return path


def paint_shape(painter: QPainter, theme: Theme, frame: Frame, shape: Shape) -> None:
    rings = _in_pixels(frame, shape.rings)
    if not shape.region:
        painter.strokePath(_path(rings), pen(theme, shape.ink, shape.width))
        return
    painter.setRenderHint(SMOOTH, False)  # its edge lies under the boundary line
    painter.fillPath(_path(rings), theme.colour(shape.ink, _REJECT_OPACITY if shape.ink == REJECTED else Shape.OPACITY))
    if shape.ink == REJECTED and rings:
        _hatch(painter, theme, rings, 0.45)
    painter.setRenderHint(SMOOTH)


def paint_ramp(painter: QPainter, theme: Theme, frame: Frame, ramp: Ramp) -> None:
    for step, rings in enumerate(ramp.layers):
        painter.fillPath(_path(_in_pixels(frame, rings)), shade(theme, ramp.ink, step / max(len(ramp.layers) - 1, 1)))


def paint_dot(painter: QPainter, theme: Theme, at: QPointF, dot: Dot) -> None:
    paper, colour = QColor(theme.paper), theme.colour(dot.ink)
    if dot.role == "handle":
        painter.setPen(QPen(colour, 1.5))
        painter.setBrush(paper)
        painter.drawRect(QRectF(at.x() - 3.5, at.y() - 3.5, 7, 7))
        return
    radius = dot.size * {"value": 4, "marker": 5, "centre": 5.5, "observation": 6.5}[dot.role]
    painter.setPen(QPen(paper, 1.0 if dot.role == "value" else 1.5))
    painter.setBrush(colour)
    painter.drawEllipse(at, radius, radius)
    if dot.role == "observation":
        painter.setBrush(paper)
        painter.drawEllipse(at, 1.5, 1.5)


def paint_whisker(
    painter: QPainter, theme: Theme, line: QLineF, ink: Ink, closed: Sequence[bool] = (True, True)
) -> None:
    across = QPointF(4, 0) if line.dx() == 0 else QPointF(0, 4)
    painter.setPen(pen(theme, ink, 1.3))
    painter.drawLines([line, *(QLineF(end - across, end + across) for end in compress((line.p1(), line.p2()), closed))])


def paint_cloud(painter: QPainter, theme: Theme, frame: Frame, cloud: Cloud) -> None:
    x, y = frame.xs(cloud.x), frame.ys(cloud.y)
    shown = (x > 0) & (x < frame.width) & (y > 0) & (y < frame.height)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(cloud.ink, 0.6))
    for point in map(QPointF, x[shown].tolist(), y[shown].tolist()):
        painter.drawEllipse(point, 2.3, 2.3)
