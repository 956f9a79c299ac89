"""Paints the basic shapes of a chart: regions, heat maps, dots, error bars and scatter plots."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import compress

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QWidget

from bayesdec_gui.display.charts.marks import Area, Dash, Dot, HeatMap, Shape
from bayesdec_gui.editing.sheets.colours import REJECTED, TEXT, ColourId
from bayesdec_gui.gui.plotting.geometry import HATCH_SPACING, Frame, hatching, hatching_of_rect, path_through
from bayesdec_gui.gui.widgets.theme import GREYSCALE, Theme
from bayesdec_gui.util.arrays import Floats

ANTIALIASING = QPainter.RenderHint.Antialiasing
AREA_OPACITY = Area.opacity
INTERVAL_OPACITY = 0.09
POINT_RADIUS = 2.3
"""The pixels from the middle of a scatter plot's point to its rim."""
_REJECT_OPACITY = 0.06
_SERIES_DASHES: list[list[float]] = [[3, 1], [1, 1], [4, 1, 1, 1], [6, 2], [2, 1, 1, 1, 1, 1]]
_DASHES: dict[Dash, list[float]] = {
    "dashed": [4, 3],
    "dotted": [1.5, 3],
    "long dashes": [4, 1.5],
    "short dashes": [1, 1],
    "dash-dot": [5, 1.2, 1, 1.2],
}


@lru_cache(maxsize=1024)
def pen(theme: Theme, colour_id: ColourId, width: float = 1.0, dash: Dash = "solid", alpha: float = 1.0) -> QPen:
    """Return a pen with flat ends, `width` pixels wide. It is cached and shared, so do not change it."""
    result = QPen(theme.colour(colour_id, alpha), width, c=Qt.PenCapStyle.FlatCap)
    if dash != "solid":
        result.setDashPattern(_DASHES[dash])
    return result


@lru_cache(maxsize=1024)
def curve_pen(theme: Theme, colour_id: ColourId, width: float, dash: Dash, alpha: float = 1.0) -> QPen:
    """Return the pen for a curve. Without colour, each series after the first has its own pattern of dashes."""
    result = QPen(pen(theme, colour_id, width, dash, alpha))
    if theme is GREYSCALE and dash == "solid" and alpha == 1 and colour_id > 0:
        result.setDashPattern(_SERIES_DASHES[(colour_id - 1) % len(_SERIES_DASHES)])
    return result


def _hatch(painter: QPainter, theme: Theme, lines: Sequence[QLineF], alpha: float) -> None:
    """Paint the lines of a hatching with the reject option's colour."""
    if lines:
        painter.setPen(pen(theme, REJECTED, alpha=alpha))
        painter.drawLines(lines)  # at 45°, so crisp without smoothing


@lru_cache(maxsize=32)
def _hatch_brush(theme: Theme, alpha: float, pixel_ratio: float) -> QBrush:
    """Return a brush that hatches a reject region. It is faster than lines, but a bitmap, so for the screen only."""
    side = round(HATCH_SPACING * pixel_ratio)
    tile = QImage(8 * side, 8 * side, QImage.Format.Format_RGB32)
    tile.fill(theme.tint(REJECTED, _REJECT_OPACITY))
    with QPainter(tile) as painter:
        painter.setPen(pen(theme, REJECTED, pixel_ratio, alpha=alpha))
        painter.drawLines([QLineF(i * side + side, -side, -side, i * side + side) for i in range(17)])
    tile.setDevicePixelRatio(pixel_ratio)
    return QBrush(tile)


def is_on_screen(painter: QPainter) -> bool:
    """Return whether a painter paints a widget, where a shape may be drawn in any way that gives the same pixels."""
    return isinstance(painter.device(), QWidget)


def paint_regions(
    painter: QPainter, theme: Theme, regions: Iterable[tuple[QRectF, ColourId]], opacity: float = 0.1
) -> None:
    """Fill rectangular decision regions with a tint of their colours, and hatch those whose action is to reject."""
    painter.setRenderHint(ANTIALIASING, False)
    hatch = _hatch_brush(theme, 0.26 + opacity, painter.device().devicePixelRatioF()) if is_on_screen(painter) else None
    for rect, colour_id in regions:
        if colour_id != REJECTED:
            painter.fillRect(rect, theme.tint(colour_id, opacity))
        elif hatch is not None:
            painter.fillRect(rect, hatch)
        else:
            painter.fillRect(rect, theme.tint(colour_id, _REJECT_OPACITY))
            _hatch(painter, theme, hatching_of_rect(rect), 0.26 + opacity)
    painter.setRenderHint(ANTIALIASING)


def heat_colour(theme: Theme, colour_id: ColourId, share: float) -> QColor:
    """Return a heat map's colour, from nearly the background at a `share` of 0 to nearly the full colour at 1."""
    return theme.tint(colour_id, 0.04 + 0.8 * share)


def _in_pixels(frame: Frame, rings: Sequence[Floats]) -> list[Floats]:
    """Convert rings (points × 2) to pixels, clipped because Qt hangs on infinite coordinates."""
    top_left, pixel = (frame.x_range[0], frame.y_range[1]), frame.pixel
    return [((ring - top_left) / (pixel.x, -pixel.y)).clip(-1e5, 1e5) for ring in rings]


def _path(rings: Sequence[Floats]) -> QPainterPath:
    path = QPainterPath()
    for ring in rings:
        path.addPath(path_through(*ring.T))
    return path


def outline(frame: Frame, rings: Sequence[Floats]) -> QPainterPath:
    """Return the path, in pixels, round closed rings in data units."""
    return _path(_in_pixels(frame, rings))


def paint_shape(painter: QPainter, theme: Theme, frame: Frame, shape: Shape) -> None:
    """Fill a shape that is a decision region. A reject region is hatched too."""
    rings = _in_pixels(frame, shape.rings)
    painter.setRenderHint(ANTIALIASING, False)  # its edge lies under the boundary line
    painter.fillPath(
        _path(rings), theme.colour(shape.colour_id, _REJECT_OPACITY if shape.colour_id == REJECTED else shape.opacity)
    )
    if shape.colour_id == REJECTED and rings:
        _hatch(painter, theme, hatching(rings), 0.45)
    painter.setRenderHint(ANTIALIASING)


def paint_ramp(painter: QPainter, theme: Theme, frame: Frame, ramp: HeatMap) -> None:
    """Paint a heat map as filled contours, each level over the one below it."""
    for step, rings in enumerate(ramp.layers):
        painter.fillPath(outline(frame, rings), heat_colour(theme, ramp.colour_id, step / max(len(ramp.layers) - 1, 1)))


def dot_radius(dot: Dot) -> float:
    """Return the pixels from a dot's middle to its rim."""
    return dot.size * {"handle": 3.5, "value": 4, "marker": 5, "centre": 5.5, "observation": 6.5}[dot.role]


def paint_dot(painter: QPainter, theme: Theme, at: QPointF, dot: Dot) -> None:
    """Paint a dot at a position in pixels: a hollow square for a handle, a ring for the observation, or else a disc."""
    background, foreground = QColor(theme.paper), theme.colour(dot.colour_id)
    if dot.role == "handle":
        painter.setPen(QPen(foreground, 1.5))
        painter.setBrush(background)
        painter.drawRect(QRectF(at.x() - 3.5, at.y() - 3.5, 7, 7))
        return
    radius = dot_radius(dot)
    painter.setPen(background if dot.role == "value" else QPen(background, 1.5))
    painter.setBrush(foreground)
    painter.drawEllipse(at, radius, radius)
    if dot.role == "observation":
        painter.setBrush(background)
        painter.drawEllipse(at, 1.5, 1.5)


def paint_whisker(
    painter: QPainter, theme: Theme, line: QLineF, colour_id: ColourId, caps: Sequence[bool] = (True, True)
) -> None:
    """Paint an error bar along a vertical or horizontal line. `caps` says which of its two ends get a crossbar."""
    half_cap = QPointF(4, 0) if line.dx() == 0 else QPointF(0, 4)
    painter.setPen(pen(theme, colour_id, 1.3))
    capped_ends = compress((line.p1(), line.p2()), caps)
    painter.drawLines([line, *(QLineF(end - half_cap, end + half_cap) for end in capped_ends)])


def paint_cloud(
    painter: QPainter, theme: Theme, points: Sequence[QPointF], colour_id: ColourId, is_faint: bool
) -> None:
    """Paint a scatter plot's points, which are in pixels."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(colour_id, 0.6))
    if is_faint:
        painter.setPen(QPen(theme.colour(colour_id, 0.4), 0.7))
        painter.setBrush(Qt.BrushStyle.NoBrush)
    elif theme is GREYSCALE and colour_id % 2:  # every other class is hollow, since greys are hard to tell apart
        painter.setPen(pen(theme, TEXT, 0.6))
        painter.setBrush(QColor(theme.paper))
    for point in points:
        painter.drawEllipse(point, POINT_RADIUS, POINT_RADIUS)
