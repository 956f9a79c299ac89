"""Shows one chart in a pyqtgraph plot, and finds what lies under the pointer."""

from collections.abc import Collection

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsGridLayout, QGraphicsItem

from bayesdec_gui.display.charts.marks import Band, Bars, Chart, Curve, Dot, Guide, IntervalBand, Mark, Range
from bayesdec_gui.display.charts.positioning import in_positions
from bayesdec_gui.display.charts.scales import Scale
from bayesdec_gui.gui.plotting.axis import Axis
from bayesdec_gui.gui.plotting.geometry import Frame
from bayesdec_gui.gui.plotting.labels import ROW_HEIGHT, Lettering
from bayesdec_gui.gui.plotting.legend import Piece, TextBlock, legend, legend_entry
from bayesdec_gui.gui.plotting.painting import ChartPainter
from bayesdec_gui.gui.widgets.guard import guarded
from bayesdec_gui.gui.widgets.theme import LIGHT, Theme

AXIS_WIDTH = 62  # pixels, for the left axis
_MARGIN = 4  # pixels above and below the curves
_TOLERANCE = 0.4  # of a thinned curve, in the device's own pixels
_PRINT_ENLARGEMENT = 8.0  # that a file must bear, since its reader can zoom in
_GRAB_DISTANCE = 6  # pixels within which the pointer grabs a mark


class _Canvas(pg.GraphicsObject):
    """Paints all of a chart's marks as one graphics item, in the view box's own pixels."""

    def __init__(self, pane: "Pane") -> None:
        super().__init__()
        self._pane = pane
        self.setParentItem(pane.box)
        pane.box.sigResized.connect(self._on_resize)

    def _on_resize(self) -> None:
        self.prepareGeometryChange()

    def boundingRect(self) -> QRectF:
        return self._pane.box.rect()

    @guarded()
    def paint(self, painter: QPainter, *_: object) -> None:
        self._pane.paint_marks(painter)


class Plot(pg.GraphicsWidget):
    """Holds a view box and its two axes. pyqtgraph's own plot makes menus and two more axes, which slow the start."""

    def __init__(self, left: Axis, bottom: Axis) -> None:
        super().__init__()
        self.box = pg.ViewBox(parent=self, enableMenu=False)
        grid = QGraphicsGridLayout(self)
        grid.setContentsMargins(1, 1, 1, 1)
        grid.setSpacing(0)
        grid.addItem(self.box, 0, 1)
        for axis, row, column in ((bottom, 1, 1), (left, 0, 0)):
            axis.linkToView(self.box)
            grid.addItem(axis, row, column)
            axis.setZValue(0.5)
        for i, stretch in enumerate((100, 1)):
            grid.setRowStretchFactor(i, stretch)
            grid.setColumnStretchFactor(1 - i, stretch)


class Pane:
    """Shows one chart: its title and legend, then the plot with its axes, then its caption.

    With `printing`, it is drawn for a file, and leaves out the marks that are for the screen only.
    """

    def __init__(self, lettering: Lettering, printing: bool) -> None:
        self._lettering, self._printing, font = lettering, printing, lettering.font
        self._axes = {side: Axis(side, font) for side in ("left", "bottom")}
        self._axes["left"].setWidth(AXIS_WIDTH)
        self._plot = Plot(**self._axes)
        self.box = self._plot.box
        self.box.disableAutoRange()
        self._header, self._footer = TextBlock(font), TextBlock(font)
        self.items = (self._header, self._plot, self._footer)
        if not printing:  # these border on the marks, and would be painted afresh at every edit
            bordering: list[QGraphicsItem] = [self._header, *self._axes.values()]
            for item in bordering:
                item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.chart: Chart | None = None
        """The chart on show, in positions along its axes."""
        self.canvas = _Canvas(self)
        self._theme = LIGHT
        self._y_range = (0.0, 1.0)  # on show, not counting the room for labels above the curves
        self._shows_x_label = self._names_regions = False
        self._marks: list[Mark] = []
        self._headroom = _MARGIN
        self.legend: list[Piece] = []
        """The entries of the legend on show."""
        self._drag_labels: list[tuple[QRectF, Mark]] = []

    @property
    def frame(self) -> Frame:
        """The present mapping between data units and the pixels of the plot."""
        return self._frame_within(Frame.tolerance)

    def _frame_within(self, tolerance: float) -> Frame:
        (x_range, y_range), size = self.box.viewRange(), self.box.size()
        return Frame(tuple(x_range), tuple(y_range), max(size.width(), 1), max(size.height(), 1), tolerance)

    @property
    def marks_rect(self) -> QRectF:
        """The part of the scene that the marks are painted in."""
        return QRectF(self.box.scenePos(), self.box.size())

    @property
    def is_opaque(self) -> bool:
        """Whether the regions' shading covers all of the plot, so that it needs no background."""
        bands = [mark for mark in self._marks if isinstance(mark, Band)]
        return (
            self.chart is not None
            and not self.chart.stale
            and [-np.inf, *(band.high for band in bands)] == [*(band.low for band in bands), np.inf]
        )

    def display(
        self,
        chart: Chart,
        theme: Theme,
        frozen: bool,
        shows_x_label: bool,
        names_regions: bool,
        given: Collection[Piece],
    ) -> None:
        """Take a new chart to show. `lay_out_text` and `place` must follow.

        While `frozen`, the y scale stays put, so that what is dragged stays under the pointer. With
        `names_regions`, there is room above the curves for the names of the regions and of what the user placed.
        The legend entries `given` by earlier plots along the same x are not repeated, and nor are their intervals.
        """
        chart = in_positions(chart)
        same_quantity = self.chart is not None and (self.chart.y_label, self.chart.y_scale) == (
            chart.y_label,
            chart.y_scale,
        )
        keeps_scale = same_quantity and (frozen or (chart.zooms and _can_keep_scale(self._y_range, chart.y_range)))
        if chart.is_plane or not keeps_scale:
            self._y_range = chart.y_range
        self.chart, self._theme, self._shows_x_label = chart, theme, shows_x_label
        self._names_regions = names_regions
        self._marks = [
            mark
            for mark in chart.marks
            if not (self._printing and mark.screen_only)
            and not (isinstance(mark, IntervalBand) and legend_entry(mark) in given)
        ]
        self._headroom = self._needed_headroom(chart)
        self.legend = legend(chart, given)
        if self.box.mouseEnabled() != [chart.zooms, chart.zooms and chart.is_plane]:
            self.box.setMouseEnabled(x=chart.zooms, y=chart.zooms and chart.is_plane)
        x_title = chart.x_scale.titled(chart.x_label) if shows_x_label else ""
        self._axes["bottom"].display(x_title, theme, chart.x_names, chart.integer_x, scale=chart.x_scale)
        y_title = chart.y_scale.titled(chart.y_label) if chart.y_scale is Scale.LOG else chart.y_label
        self._axes["left"].display(y_title, theme, chart.y_names, bool(chart.y_names), self._y_range, chart.y_scale)
        for axis in self._axes.values():
            if axis.isVisible() != chart.has_axes:
                axis.setVisible(chart.has_axes)

    @property
    def layout_inputs(self) -> tuple[object, ...]:
        """All that `lay_out_text`, `axis_width` and `place` depend on, besides the room that they are given."""
        chart = self.chart
        assert chart is not None
        has_own_y_range = chart.is_plane or chart.equal_units or chart.row_heights
        return (
            (chart.title, self.legend, chart.caption, self._theme, self._headroom, self._axis_height),
            (chart.y_label, chart.y_names, chart.paired, chart.has_axes, chart.is_plane, chart.equal_units),
            (chart.row_heights, *chart.x_range, *(chart.y_range if has_own_y_range else self._y_range)),
        )

    def clear(self) -> None:
        """Let go of the chart, and with it of the results that it reads out. The pane must be hidden."""
        self.chart, self._marks, self._drag_labels = None, [], []

    @property
    def text_heights(self) -> tuple[int, int]:
        """The heights, in pixels, of the text above the plot and of the text below it."""
        return self._header.text_height, self._footer.text_height

    def axis_width(self, width: float) -> float:
        """Return the pixels that the left axis needs for its labels, in a pane that is `width` pixels wide."""
        assert self.chart is not None
        widest_name = max(map(self._lettering.metrics.horizontalAdvance, self.chart.y_names), default=0)
        title_width = ROW_HEIGHT if self.chart.y_label else 0
        return max(AXIS_WIDTH, min(round(widest_name) + 12 + title_width, 0.45 * width))

    def lay_out_text(self, width: float) -> int:
        """Wrap the text to `width`, and return the height in pixels of all but the curves: text, headroom and axis."""
        assert self.chart is not None
        indent = 0 if self.chart.row_heights else ROW_HEIGHT if self.chart.paired else AXIS_WIDTH
        self._header.display([Piece(self.chart.title, bold=True)], self.legend, width, self._theme, indent)
        self._footer.display(list(map(Piece, self.chart.caption)), [], width, self._theme, indent)
        return self._header.text_height + self._headroom + self._axis_height + self._footer.text_height

    def place(self, rect: QRectF, above: int, below: int, axis_width: float) -> None:
        """Fit the pane into `rect` of the scene, keeping `above` and `below` pixels for the text around the plot."""
        assert self.chart is not None
        plot_rect = rect.adjusted(0, above, 0, -below)
        if self.chart.equal_units:
            plot_rect = self._at_equal_units(plot_rect, axis_width)
        y_range = self.chart.y_range
        if self.chart.row_heights:
            plot_rect, y_range = _fitting_rows(plot_rect, y_range, self.chart.row_heights)
        self._header.setGeometry(rect.adjusted(0, 0, 0, above - rect.height()))
        self._footer.setGeometry(QRectF(rect.left(), plot_rect.bottom(), rect.width(), below))
        laid_out = self._plot.geometry(), self._axes["bottom"].fixedHeight, self._axes["left"].fixedWidth
        if (plot_rect, self._axis_height, axis_width) != laid_out:
            self._axes["left"].setWidth(axis_width)
            self._axes["bottom"].setHeight(self._axis_height)
            self._plot.setGeometry(plot_rect)
            self._plot.layout().activate()
        if not (self.chart.is_plane or self.chart.equal_units or self.chart.row_heights):
            y_range = self._padded_y_range()
        if [list(self.chart.x_range), list(y_range)] != self.box.viewRange():
            self.box.setRange(xRange=self.chart.x_range, yRange=y_range, padding=0)

    def _at_equal_units(self, room: QRectF, axis_width: float) -> QRectF:
        """Return the largest plot within `room`, axes included, on which a unit of x is as long as a unit of y."""
        assert self.chart is not None
        left, bottom = (axis_width, self._axis_height) if self.chart.has_axes else (0, 0)
        (x_low, x_high), (y_low, y_high) = self.chart.x_range, self.chart.y_range
        aspect = min(max((x_high - x_low) / (y_high - y_low), 0.1), 10)
        height = max(min(room.height() - bottom, (room.width() - left) / aspect), 1)
        width = round(left + aspect * height)
        return QRectF(room.left() + (room.width() - width) // 2, room.top(), width, round(bottom + height))

    def _padded_y_range(self) -> Range:
        """Return the y range, widened by a small margin below the curves and by the headroom above them."""
        low, high = self._y_range
        units_per_pixel = (high - low) / max(self.box.height() - self._headroom - _MARGIN, 20)
        return low - _MARGIN * units_per_pixel, high + self._headroom * units_per_pixel

    @property
    def _axis_height(self) -> int:
        """The pixels that the bottom axis needs for its ticks, their labels and any title."""
        rows = 2 if self._shows_x_label and self.chart and self.chart.x_label else 1
        return rows * ROW_HEIGHT + 6

    def _needed_headroom(self, chart: Chart) -> int:
        """Return the pixels to keep above the curves for the names of regions and the labels of thresholds."""
        if not any(isinstance(mark, Band) for mark in self._marks):
            return _MARGIN
        rows = 1
        if self._names_regions:
            has_handle = any(
                isinstance(mark, Guide) and mark.handle and not mark.horizontal for mark in self._marks[::-1]
            )
            rows = 3 if chart.x_names or has_handle else 2
        return _MARGIN + rows * ROW_HEIGHT

    def paint_marks(self, painter: QPainter) -> None:
        """Paint the chart's marks, and note where the labels lie by which a mark can be dragged."""
        if self.chart is not None:
            painter.setFont(self._lettering.font)
            # A presentation, a dense screen and a bitmap all have more pixels than the plot is laid out in.
            enlargement = max(painter.deviceTransform().m11(), _PRINT_ENLARGEMENT if self._printing else 1.0)
            frame, names_regions = (
                self._frame_within(_TOLERANCE / enlargement),
                self._names_regions or self.chart.paired,
            )
            if not self._printing:  # the view box's own clip is half a pixel larger
                painter.setClipRect(frame.rect, Qt.ClipOperation.IntersectClip)
            chart_painter = ChartPainter(painter, self._theme, frame, names_regions, self._lettering)
            chart_painter.paint(self.chart, self._marks)
            self._drag_labels = chart_painter.drag_labels

    def text_at(self, place: QPointF) -> str:
        """Return the title and legend, or the axis title, that lies at a point of the scene, or "" if none does."""
        if (chart := self.chart) is None:
            return ""
        heading = " ; ".join([chart.title, *(mark.key for mark in chart.marks)])
        parts = (self._header, heading), (self._axes["left"], chart.y_label), (self._axes["bottom"], chart.x_label)
        return next((text for item, text in parts if item.mapRectToScene(item.rect()).contains(place)), "")

    def draggable_at(self, place: QPointF) -> Mark | None:
        """Return the mark that a press at `place`, in the view box's pixels, would drag, or None.

        Small marks win over long ones that cross them: first dots, then a mark whose label is under the pointer,
        then guides, then the rest. Among equals, the nearest wins.
        """
        if self.chart is None or self.chart.stale:
            return None
        frame = self.frame
        distances = {mark: _distance(mark, frame, place.x(), place.y()) for mark in self._marks if mark.drag}
        nearest = min(
            (mark for mark, distance in distances.items() if distance <= _GRAB_DISTANCE),
            key=lambda mark: (not isinstance(mark, Dot), not isinstance(mark, Guide), distances[mark]),
            default=None,
        )
        if isinstance(nearest, Dot):
            return nearest
        return next((mark for rect, mark in self._drag_labels if rect.contains(place)), nearest)


def _fitting_rows(room: QRectF, y_range: Range, heights: Range) -> tuple[QRectF, Range]:
    """Return the part of `room` that a chart of rows needs, and the y range of those at its top that fit there."""
    (low, high), (least, greatest) = y_range, heights
    count = min(high - low, max(room.height() // least, 1))
    return QRectF(room.left(), room.top(), room.width(), min(room.height(), count * greatest)), (high - count, high)


def _can_keep_scale(shown: Range, wanted: Range) -> bool:
    """Return whether the range on show nearly holds the wanted one, and is not much wider.

    Each change of scale makes the picture jump, and costs a repaint.
    """
    size = shown[1] - shown[0]
    return (
        wanted[0] >= shown[0] - 0.02 * size
        and wanted[1] <= shown[1] + 0.06 * size
        and wanted[1] - wanted[0] > 0.7 * size
    )


def _distance(mark: Mark, frame: Frame, x: float, y: float) -> float:
    """Return the distance in pixels from (x, y) to a mark, or infinity if the mark cannot be grabbed there."""
    match mark:
        case Guide(at):
            return abs(frame.y(at) - y) if mark.horizontal else abs(frame.x(at) - x)
        case Dot(at):
            return float(np.hypot(frame.x(at.x) - x, frame.y(at.y) - y)) - 3  # from about its rim
        case Curve(xs, ys) if len(xs) > 1:
            # Project the pointer, taken as the origin, onto each segment. fmin skips the NaN gaps in the curve.
            points = np.array([frame.xs(xs) - x, frame.ys(ys) - y])
            start, segment = points[:, :-1], np.diff(points)
            fraction = (-(start * segment).sum(axis=0) / np.maximum((segment * segment).sum(axis=0), 1e-9)).clip(0, 1)
            return float(np.fmin.reduce(np.hypot(*(start + fraction * segment)), initial=np.inf))
        case Bars(xs, ys, offset, width):
            inside = (np.abs(frame.xs(xs + offset) - x) <= width / frame.pixel.x / 2) & (frame.ys(ys) - 2 <= y)
            return 0.0 if inside.any() else np.inf
    return np.inf
