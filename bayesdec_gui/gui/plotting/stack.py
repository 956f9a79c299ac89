"""Charts one above the other, or in pairs side by side."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QFont, QFontInfo, QResizeEvent
from PySide6.QtWidgets import QApplication

from bayesdec_gui.charts.marks import Chart
from bayesdec_gui.gui.plotting.pane import Pane
from bayesdec_gui.gui.widgets.guard import guarded
from bayesdec_gui.gui.widgets.preferences import magnification
from bayesdec_gui.gui.widgets.theme import LIGHT, Theme

_LEFT, _RIGHT, _TOP, _GAP = 2, 14, 2, 5


class Stack(pg.GraphicsView):
    zoomed = Signal(object)
    """The user asked for these ranges of x and y."""

    def __init__(self, printing: bool = False) -> None:
        self.panes: list[Pane] = []
        self._magnified = 1.0
        super().__init__(background=LIGHT.paper)
        self._printing = printing
        # One plain fill of the background, where pyqtgraph would copy a picture of it over Qt's own.
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.viewport().setAutoFillBackground(False)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._theme: Theme | None = None
        self._pool: list[Pane] = []  # spare panes are hidden, since closing a pyqtgraph plot is fragile
        # A real family name and a size in pixels mean the same to the screen, to SVG and to PDF.
        self._font = QFont(QFontInfo(QApplication.font()).family())
        self._font.setPixelSize(11 if printing else 12)
        if printing:
            self._font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)

    def display(self, charts: Sequence[Chart], theme: Theme, frozen: bool = False) -> None:
        if theme is not self._theme:
            self._theme = theme
            self.setBackground(theme.paper)
        if not self._printing and self._magnified != magnification():
            self._magnified = magnification()
            self.resizeEvent(None)
        if len(charts) != len(self.panes):
            self._use_panes(len(charts))
        labels_below = [*(chart.x_label for chart in charts[1:]), None]
        for pane, chart, below in zip(self.panes, charts, labels_below, strict=False):
            pane.display(chart, theme, frozen, last=chart.paired or chart.x_label != below)
        self._arrange()

    def _use_panes(self, count: int) -> None:
        while len(self._pool) < count:
            self._pool.append(pane := Pane(self._font, self._printing, leading=not self._pool))
            pane.box.sigRangeChangedManually.connect(self._report_zoom)
            for item in pane.items:
                self.scene().addItem(item)
        self.panes = self._pool[:count]
        for pane in self._pool:
            for item in pane.items:
                item.setVisible(pane in self.panes)

    def _arrange(self) -> None:
        """Give every chart the same height for its curves, whatever text surrounds them."""
        rows: list[list[Pane]] = []
        for pane in self.panes:
            if rows and len(rows[-1]) == 1 and all(each.chart and each.chart.paired for each in (pane, *rows[-1])):
                rows[-1].append(pane)
            else:
                rows.append([pane])
        width, top, layouts = int(self.width() / self._magnified) - _LEFT - _RIGHT, _TOP, []
        for row in rows:
            fixed = max(pane.trimmings(width // len(row)) - sum(pane.depths) for pane in row)
            above, below = map(max, zip(*(pane.depths for pane in row), strict=True))
            layouts.append((above, below, above + fixed + below))
        room = (
            int(self.height() / self._magnified) - _TOP - sum(extra for _, _, extra in layouts) - _GAP * len(rows[1:])
        )
        share = max(room // max(len(rows), 1), 20)
        shared = max((row[0].axis_width(width) for row in rows if not row[1:]), default=0)
        for row, (above, below, extra) in zip(rows, layouts, strict=True):
            for i, pane in enumerate(row):
                rect = QRectF(_LEFT + i * (width // len(row)), top, width // len(row), share + extra)
                pane.place(rect, above, below, pane.axis_width(rect.width()) if row[1:] else shared)
            top += share + extra + _GAP

    def _report_zoom(self) -> None:
        self.zoomed.emit(self.sender().viewRange())

    @guarded()
    def resizeEvent(self, event: QResizeEvent | None) -> None:
        self.setRange(QRectF(0, 0, self.width() / self._magnified, self.height() / self._magnified), padding=0)
        self._arrange()
