"""An axis that keeps the digits that differ, and can show whole numbers or names."""

import html
import math
from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetricsF

from bayesdec_gui.charts.marks import Range
from bayesdec_gui.core.tables.inks import QUIET
from bayesdec_gui.gui.plotting.shapes import pen
from bayesdec_gui.gui.widgets.theme import Theme
from bayesdec_gui.text.formats import to_step

_EVERYWHERE = (-math.inf, math.inf)


class Axis(pg.AxisItem):
    def __init__(self, side: str, font: QFont) -> None:
        self._setup: tuple[object, ...] = ()
        self._names: Sequence[str] = ()
        self._whole, self._limits = False, _EVERYWHERE
        self._metrics = QFontMetricsF(font)
        super().__init__(side)
        self.enableAutoSIPrefix(False)
        self.setStyle(tickFont=font, tickLength=4, tickAlpha=255, tickTextOffset=3, hideOverlappingLabels=False)
        self.label.setFont(font)

    def display(
        self,
        title: str,
        theme: Theme,
        names: Sequence[str] = (),
        whole: bool = False,
        limits: Range = _EVERYWHERE,
    ) -> None:
        """`limits` keeps ticks out of the room left for labels, where a probability of 1.2 would look odd."""
        if (title, theme, names, whole, limits) != self._setup:
            self._setup = (title, theme, names, whole, limits)
            self._names, self._whole, self._limits = names, whole, limits
            self.setPen(pen(theme, QUIET))
            self.setTextPen(theme.quiet)
            self.setLabel(html.escape(title), color=theme.text)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((low, high))
        if not high > low or size <= 0:
            return []
        room = self._metrics.height() * 0.8 if self._names else max(20.0, size / 11)
        if self.orientation == "bottom":
            widest = max(map(self._metrics.horizontalAdvance, self.tickStrings([low, high], 1, (high - low) / 20)))
            room = 30.0 if self._names else max(widest + 16, 38)
        least = max((high - low) * room / size, self._whole)
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        first, last = max(low, self._limits[0]) / step, min(high, self._limits[1]) / step
        return [(step, [i * step for i in range(math.ceil(first - 1e-9), math.floor(last + 1e-9) + 1)])]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        if not self._names:
            return [to_step(value, spacing) for value in values]
        room = self.geometry().width() * spacing / max(self.range[1] - self.range[0], 1e-9) - 4
        room = room if self.orientation == "bottom" else self.geometry().width() - 8
        names = (self._names[round(value)] if 0 <= round(value) < len(self._names) else "" for value in values)
        return [self._metrics.elidedText(name, Qt.TextElideMode.ElideRight, room) for name in names]
