"""One chart in a pyqtgraph plot: its axes, its marks, and what lies under the pointer."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFont, QFontMetricsF, QPainter
from PySide6.QtWidgets import QGraphicsItem

from bayesdec_gui.charts.marks import Band, Bars, Chart, Curve, Dot, Guide, Mark, Range
from bayesdec_gui.gui.plotting.axis import Axis
from bayesdec_gui.gui.plotting.geometry import Frame
from bayesdec_gui.gui.plotting.legend import FlowingText, caption, title_and_legend
from bayesdec_gui.gui.plotting.lettering import ROW
from bayesdec_gui.gui.plotting.painting import ChartPainter
from bayesdec_gui.gui.widgets.guard import guarded
from bayesdec_gui.gui.widgets.theme import LIGHT, Theme

AXIS_WIDTH = 62
_REACH = 6  # pixels within which the pointer grabs a mark


class _Canvas(pg.GraphicsObject):
    """Every mark of a chart as one item, in the view box's own pixels."""

    def __init__(self, pane: "Pane") -> None:
        super().__init__()
        self._pane = pane
        self.setParentItem(pane.box)
        pane.box.sigResized.connect(self._resized)

    def _resized(self) -> None:
        self.prepareGeometryChange()

    def boundingRect(self) -> QRectF:
        return self._pane.box.rect()

    @guarded()
    def paint(self, painter: QPainter, *_: object) -> None:
        self._pane.paint_marks(painter)


class Pane:
    def __init__(self, font: QFont, printing: bool, leading: bool) -> None:
        self._font, self._printing, self._leading = font, printing, leading
        self._axes = {side: Axis(side, font) for side in ("left", "bottom")}
        self._axes["left"].setWidth(AXIS_WIDTH)
        self._plot = pg.PlotItem(axisItems=self._axes, enableMenu=False)
        self._plot.hideButtons()
        self.box = self._plot.getViewBox()
        self.box.disableAutoRange()
        self._header, self._footer = FlowingText(font), FlowingText(font)
        self.items = (self._header, self._plot, self._footer)
        if not printing:  # these border on the marks, and would be painted afresh at every edit
            bordering: list[QGraphicsItem] = [self._header, *self._axes.values()]
            for item in bordering:
                item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.chart: Chart | None = None
        self._canvas = _Canvas(self)
        self._theme, self._heights, self._last = LIGHT, (0.0, 1.0), False
        self._marks: list[Mark] = []
        self._grips: list[tuple[QRectF, Mark]] = []

    @property
    def frame(self) -> Frame:
        x_range, y_range = self.box.viewRange()
        size = max(self.box.width(), 1), max(self.box.height(), 1)
        return Frame(tuple(x_range), tuple(y_range), *size, tolerance=0.02 if self._printing else 0.15)

    def display(self, chart: Chart, theme: Theme, frozen: bool, last: bool) -> None:
        """While `frozen`, the scale stays put, so that what is dragged stays under the pointer."""
        same = self.chart is not None and self.chart.y_label == chart.y_label
        if chart.flat or not (same and (frozen or (chart.zooms and _suits(self._heights, chart.y_range)))):
            self._heights = chart.y_range
        self.chart, self._theme, self._last = chart, theme, last
        self._marks = [mark for mark in chart.marks if not (self._printing and mark.screen_only)]
        if self.box.mouseEnabled() != [chart.zooms, chart.zooms and chart.flat]:
            self.box.setMouseEnabled(x=chart.zooms, y=chart.zooms and chart.flat)
        self._axes["bottom"].display(chart.x_label if last else "", theme, chart.x_names, chart.whole_x)
        self._axes["left"].display(chart.y_label, theme, chart.y_names, bool(chart.y_names), self._heights)
        self._canvas.update()

    @property
    def depths(self) -> tuple[int, int]:
        """Of the text above the plot and below it."""
        return self._header.depth, self._footer.depth

    def axis_width(self, width: float) -> float:
        """What the left axis would like, of so much."""
        assert self.chart is not None
        names = max(map(QFontMetricsF(self._font).horizontalAdvance, self.chart.y_names), default=0)
        return max(AXIS_WIDTH, min(round(names) + 12 + ROW * bool(self.chart.y_label), 0.45 * width))

    def trimmings(self, width: float) -> int:
        """Lay out the text for this width, and give the height of all that is not curves."""
        assert self.chart is not None
        indent = ROW if self.chart.paired else AXIS_WIDTH
        self._header.display(title_and_legend(self.chart), width, self._theme, indent)
        self._footer.display(caption(self.chart), width, self._theme, indent)
        return self._header.depth + self._headroom + self._axis_height + self._footer.depth

    def place(self, rect: QRectF, above: int, below: int, left: float) -> None:
        assert self.chart is not None
        inner = rect.adjusted(0, above, 0, -below)
        self._header.setGeometry(rect.adjusted(0, 0, 0, above - rect.height()))
        self._footer.setGeometry(rect.adjusted(0, rect.height() - below, 0, 0))
        laid_out = self._plot.geometry(), self._axes["bottom"].fixedHeight, self._axes["left"].fixedWidth
        if (inner, self._axis_height, left) != laid_out:
            self._axes["left"].setWidth(left)
            self._axes["bottom"].setHeight(self._axis_height)
            self._plot.setGeometry(inner)
            self._plot.layout.activate()
        low, high = self._heights
        pixel = (high - low) / max(self.box.height() - self._headroom - 4, 20)
        y_range = low - 4 * pixel, high + self._headroom * pixel
        y_range = self.chart.y_range if self.chart.flat else y_range
        if [list(self.chart.x_range), list(y_range)] != self.box.viewRange():
            self.box.setRange(xRange=self.chart.x_range, yRange=y_range, padding=0)

    @property
    def _axis_height(self) -> int:
        return ROW + 6 + ROW * bool(self._last and self.chart and self.chart.x_label)

    @property
    def _headroom(self) -> int:
        """Room above the curves for the names of regions and the labels of thresholds."""
        if self.chart is None or not any(isinstance(mark, Band) for mark in self._marks):
            return 4
        return 4 + ROW * (1 + self._leading * (1 + bool(self.chart.x_names)))

    def paint_marks(self, painter: QPainter) -> None:
        if self.chart is not None:
            painter.setFont(self._font)
            artist = ChartPainter(painter, self._theme, self.frame, self._leading or self.chart.paired)
            artist.paint(self.chart, self._marks)
            self._grips = artist.grips

    def words_at(self, place: QPointF) -> str:
        """The title and legend, or the label of an axis, at a point of the scene."""
        if (chart := self.chart) is None:
            return ""
        heading = " ; ".join([chart.title, *(mark.key for mark in chart.marks)])
        parts = (self._header, heading), (self._axes["left"], chart.y_label), (self._axes["bottom"], chart.x_label)
        return next((text for item, text in parts if item.mapRectToScene(item.rect()).contains(place)), "")

    def draggable_at(self, place: QPointF) -> Mark | None:
        """The nearest mark that can be dragged. Small marks win over long ones that cross them."""
        frame = self.frame
        near = [(mark, _distance(mark, frame, place.x(), place.y())) for mark in self._marks if mark.drag]
        if self.chart is None or self.chart.stale:
            return None
        ranked = [
            (not isinstance(mark, Dot), not isinstance(mark, Guide), distance, i)
            for i, (mark, distance) in enumerate(near)
            if distance <= _REACH
        ]
        nearest = near[min(ranked)[-1]][0] if ranked else None
        gripped = next((mark for rect, mark in self._grips if rect.contains(place)), None)
        return nearest if isinstance(nearest, Dot) else gripped or nearest


def _suits(shown: Range, wanted: Range) -> bool:
    """Whether the scale can stay. Each change of scale makes the picture jump, and costs a repaint."""
    size = shown[1] - shown[0]
    return (
        wanted[0] >= shown[0] - 0.02 * size
        and wanted[1] <= shown[1] + 0.06 * size
        and wanted[1] - wanted[0] > 0.7 * size
    )


def _distance(mark: Mark, frame: Frame, x: float, y: float) -> float:
    match mark:
        case Guide(at):
            return abs(frame.y(at) - y) if mark.level else abs(frame.x(at) - x)
        case Dot(at):
            return float(np.hypot(frame.x(at.x) - x, frame.y(at.y) - y)) - 3
        case Curve(xs, ys) if len(xs) > 1:
            points = np.array([frame.xs(xs) - x, frame.ys(ys) - y])
            start, run = points[:, :-1], np.diff(points)
            along = (-(start * run).sum(axis=0) / np.maximum((run * run).sum(axis=0), 1e-9)).clip(0, 1)
            return float(np.fmin.reduce(np.hypot(*(start + along * run)), initial=np.inf))
        case Bars(xs, ys, offset, width):
            inside = (np.abs(frame.xs(xs + offset) - x) <= width / frame.pixel.x / 2) & (frame.ys(ys) - 2 <= y)
            return 0.0 if inside.any() else np.inf
    return np.inf
