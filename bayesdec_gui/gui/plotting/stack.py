"""Arranges several charts in one view."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QFont, QFontInfo, QPainter, QPaintEvent, QRegion, QResizeEvent
from PySide6.QtWidgets import QApplication

from bayesdec_gui.display.charts.marks import Band, Chart
from bayesdec_gui.gui.plotting.labels import Lettering
from bayesdec_gui.gui.plotting.legend import Piece
from bayesdec_gui.gui.plotting.pane import Pane
from bayesdec_gui.gui.widgets.guard import guarded
from bayesdec_gui.gui.widgets.preferences import magnification
from bayesdec_gui.gui.widgets.theme import LIGHT, Theme

_LEFT, _RIGHT, _TOP = 2, 14, 2  # margins, in pixels
_GAP = 5  # between rows
_MIN_CURVE_HEIGHT = 20
_SLIDE_SHAPE = 1.6  # width ÷ height, from which plots above one another would be mere strips
_LEAST_COLUMN_WIDTH = 270


class Stack(pg.GraphicsView):
    """Shows charts one above the other, or in pairs side by side. With `printing`, they are drawn for a file."""

    zoomed = Signal(object)
    """Carries the ranges of x and y that the user zoomed or panned to, as positions along the axes."""

    def __init__(self, printing: bool = False) -> None:
        self.panes: list[Pane] = []
        self.may_spread = printing
        """Whether charts that would be strips in a view as wide as a slide stand in two columns instead."""
        self._charts: Sequence[Chart] = ()
        self._column_sizes: list[int] = []
        self._theme: Theme | None = None
        self._magnification = 1.0
        self._arranged: tuple[object, ...] = ()  # what the panes were last placed for
        self._marks_region = QRegion()  # where the marks are in the view, or empty if that is not in whole pixels
        super().__init__(background=LIGHT.paper)
        self._printing = printing
        # One plain fill of the background, where pyqtgraph would copy a picture of it over Qt's own.
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.viewport().setAutoFillBackground(False)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._pool: list[Pane] = []  # spare panes are hidden, since closing a pyqtgraph plot is fragile
        # A real family name and a size in pixels mean the same to the screen, to SVG and to PDF.
        font = QFont(QFontInfo(QApplication.font()).family())
        font.setPixelSize(11 if printing else 12)
        if printing:
            font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        self._lettering = Lettering(font)

    def display(self, charts: Sequence[Chart], theme: Theme, frozen: bool = False) -> None:
        """Show these charts in order. Neighbours above one another with the same x title show it once, at the bottom.

        While `frozen`, the y scales stay put, so that what is dragged stays under the pointer.
        """
        if theme is not self._theme:
            self._theme = theme
            self.setBackground(theme.paper)
        if not self._printing and self._magnification != magnification():
            self._magnification = magnification()
            self.resizeEvent(None)
        if len(charts) != len(self.panes):
            self._set_pane_count(len(charts))
        self._charts, self._column_sizes = charts, self._split(charts)
        named: list[Band] | None = None  # the regions that an earlier chart has named
        given: dict[str, set[Piece]] = {}  # the legend entries so far, by the title of x
        for i, (pane, chart) in enumerate(zip(self.panes, charts, strict=True), 1):
            bands = [mark for mark in chart.marks if isinstance(mark, Band)]
            names_regions = named is None or (bool(bands) and bands != named)
            named = bands if names_regions else named
            shows_x_label = (
                chart.paired or i in (self._column_sizes[0], len(charts)) or chart.x_label != charts[i].x_label
            )
            entries = set() if chart.paired else given.setdefault(chart.x_label, set())
            pane.display(chart, theme, frozen, shows_x_label, names_regions, entries)
            entries.update(pane.legend)
        if self._arranged != self._layout_inputs():
            self._arrange()
        if self._marks_region.isEmpty():
            for pane in self.panes:
                pane.canvas.update()
        else:
            self.viewport().update(self._marks_region)

    def clear(self) -> None:
        """Show nothing, and let go of the charts."""
        self._charts, self._arranged, self._marks_region = (), (), QRegion()
        self._set_pane_count(0)

    def _split(self, charts: Sequence[Chart]) -> list[int]:
        """Return how many of the charts stand in each column. Of three, the first has a column to itself."""
        is_wide = self.width() >= max(_SLIDE_SHAPE * self.height(), 2 * _LEAST_COLUMN_WIDTH * self._magnification)
        if self.may_spread and is_wide and len(charts) > 1 and not any(chart.paired for chart in charts):
            return [len(charts) // 2, len(charts) - len(charts) // 2]
        return [len(charts)]

    def _set_pane_count(self, count: int) -> None:
        while len(self._pool) < count:
            pane = Pane(self._lettering, self._printing)
            self._pool.append(pane)
            pane.box.sigRangeChangedManually.connect(self._report_zoom)
            for item in pane.items:
                self.scene().addItem(item)
        self.panes = self._pool[:count]
        for pane in self._pool[count:]:
            pane.clear()
        for pane in self._pool:
            for item in pane.items:
                item.setVisible(pane in self.panes)

    def _layout_inputs(self) -> tuple[object, ...]:
        panes = [pane.layout_inputs for pane in self.panes if pane.chart]
        return self.size(), self._magnification, self._column_sizes, panes

    def _arrange(self) -> None:
        """Place the panes in their columns."""
        self._arranged = self._layout_inputs()
        if self.panes:
            width = int(self.width() / self._magnification) // len(self._column_sizes)
            height, first = int(self.height() / self._magnification), self._column_sizes[0]
            for i, panes in enumerate(filter(None, (self.panes[:first], self.panes[first:]))):
                _arrange_column(panes, i * width + _LEFT, width - _LEFT - _RIGHT, height)
        places = [pane.marks_rect for pane in self.panes]
        self._marks_region = QRegion()
        if self._magnification == 1 and all(place == place.toRect().toRectF() for place in places):
            for place in places:
                self._marks_region += place.toRect()

    @guarded()
    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint the view. Most edits change only the marks, and those are painted with no visit to the scene."""
        if self._marks_region.isEmpty() or event.region() != self._marks_region:
            super().paintEvent(event)
            return
        with QPainter(self.viewport()) as painter:
            for pane in self.panes:
                place = pane.marks_rect
                painter.save()
                if not pane.is_opaque:
                    painter.fillRect(place, self.backgroundBrush())
                painter.translate(place.topLeft())
                pane.paint_marks(painter)
                painter.restore()

    def height_needed(self, curve_height: int) -> int:
        """Return the height in pixels at which each chart has so much for its curves, if they are in one column."""
        self._arranged = ()
        rows, width = _rows(self.panes), self.width() - _LEFT - _RIGHT
        return _TOP + sum(_lay_out_row(row, width)[2] + curve_height + _GAP for row in rows) - _GAP

    def _report_zoom(self) -> None:
        self._arranged = ()  # the view box has moved itself, and must go back if the zoom is refused
        self.zoomed.emit(self.sender().viewRange())

    @guarded()
    def resizeEvent(self, event: QResizeEvent | None) -> None:
        # Fitting a range into the view leaves a margin, and that slight scaling would slow every stroke and letter.
        self.autoPixelRange = self._magnification == 1
        whole = QRectF(0, 0, self.width() / self._magnification, self.height() / self._magnification)
        self.setRange(whole, padding=0, disableAutoPixel=False)
        if self.panes and self._theme is not None and self._split(self._charts) != self._column_sizes:
            self.display(self._charts, self._theme)
        else:
            self._arrange()


def _rows(panes: Sequence[Pane]) -> list[list[Pane]]:
    """Group panes into rows. Two neighbours share a row if both of their charts are `paired`."""
    rows: list[list[Pane]] = []
    for pane in panes:
        if rows and len(rows[-1]) == 1 and all(each.chart and each.chart.paired for each in (pane, *rows[-1])):
            rows[-1].append(pane)
        else:
            rows.append([pane])
    return rows


def _arrange_column(panes: Sequence[Pane], left: int, width: int, height: int) -> None:
    """Place panes so that every chart has the same height for its curves, whatever text surrounds them."""
    rows = _rows(panes)
    height -= _TOP + _GAP * (len(rows) - 1)
    row_heights = [_lay_out_row(row, width) for row in rows]
    curve_height = max((height - sum(fixed for _, _, fixed in row_heights)) // len(rows), _MIN_CURVE_HEIGHT)
    # Charts that have a row to themselves share one width of left axis, so that their x axes line up.
    shared_axis_width = max((row[0].axis_width(width) for row in rows if len(row) == 1), default=0)
    top = _TOP
    for row, (above, below, fixed) in zip(rows, row_heights, strict=True):
        pane_width = width // len(row)
        for i, pane in enumerate(row):
            rect = QRectF(left + i * pane_width, top, pane_width, curve_height + fixed)
            axis_width = shared_axis_width if len(row) == 1 else pane.axis_width(rect.width())
            pane.place(rect, above, below, axis_width)
        top += curve_height + fixed + _GAP


def _lay_out_row(row: Sequence[Pane], width: int) -> tuple[int, int, int]:
    """Wrap the text of a row's panes, and return the heights of the text above, the text below, and all but curves."""
    axis_and_headroom = max(pane.lay_out_text(width // len(row)) - sum(pane.text_heights) for pane in row)
    above, below = map(max, zip(*(pane.text_heights for pane in row), strict=True))
    return above, below, above + axis_and_headroom + below
