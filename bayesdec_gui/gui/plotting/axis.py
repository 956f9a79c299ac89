"""A plot's axis, with its ticks and their labels."""

import html
import math
from collections.abc import Hashable, Sequence

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetricsF

from bayesdec_gui.display.charts.marks import Range
from bayesdec_gui.display.charts.scales import Scale
from bayesdec_gui.display.formats import number, to_step
from bayesdec_gui.editing.sheets.colours import MUTED
from bayesdec_gui.gui.plotting.shapes import pen
from bayesdec_gui.gui.widgets.theme import Theme

_UNLIMITED = (-math.inf, math.inf)


class Axis(pg.AxisItem):
    """Shows numbers with just enough digits to tell the ticks apart, or shows the names of outcomes."""

    def __init__(self, side: str, font: QFont) -> None:
        self._displayed: tuple[object, ...] = ()
        self._names: Sequence[str] = ()
        self._integer_ticks, self._limits, self._scale = False, _UNLIMITED, Scale.LINEAR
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
        integer_ticks: bool = False,
        limits: Range = _UNLIMITED,
        scale: Scale = Scale.LINEAR,
    ) -> None:
        """Set the axis's title, colours and kind of ticks.

        `names`, if given, label the positions 0, 1, 2… in place of numbers. No tick is put outside `limits`, so that
        none appears in the room left for labels above the curves, where a probability of 1.2 would look odd.
        """
        if (title, theme, names, integer_ticks, limits, scale) != self._displayed:
            is_restyled = (title, theme) != self._displayed[:2]
            self._displayed = (title, theme, names, integer_ticks, limits, scale)
            self._names, self._integer_ticks, self._limits, self._scale = names, integer_ticks, limits, scale
            if is_restyled:
                self.setPen(pen(theme, MUTED))
                self.setTextPen(theme.quiet)
                self.setLabel(html.escape(title), color=theme.text)
                self.resizeEvent()  # pyqtgraph centres the title only here, by the width that it then has
            self.picture = None  # pyqtgraph's record of the ticks
            self.update()

    @property
    def appearance(self) -> Hashable:
        """All that decides how the axis looks, apart from its place."""
        return *(tuple(each) if isinstance(each, list) else each for each in self._displayed), *self.range

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        """Return one level of ticks, as (step, positions), for an axis that is `size` pixels long.

        The step is the smallest of 1, 2 or 5 times a power of ten that leaves each label enough room.
        """
        low, high = sorted((low, high))
        if not high > low or size <= 0:
            return []
        least_step = (high - low) * self._pixels_per_tick(low, high, size) / size
        if self._scale is not Scale.LINEAR:
            values = self._scale.ticks(max(low, self._limits[0]), min(high, self._limits[1]), least_step)
            return [(least_step, self._scale.positions(values).tolist())]
        if self._integer_ticks or self._names:
            least_step = max(least_step, 1)
        power = 10.0 ** math.floor(math.log10(least_step))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least_step)
        # The 1e-9 keeps a tick that lies on an end of the axis from being lost to rounding.
        first = math.ceil(max(low, self._limits[0]) / step - 1e-9)
        last = math.floor(min(high, self._limits[1]) / step + 1e-9)
        return [(step, [i * step for i in range(first, last + 1)])]

    def _pixels_per_tick(self, low: float, high: float, size: float) -> float:
        """Return the least distance between ticks at which their labels stay readable."""
        if self.orientation != "bottom":
            return self._metrics.height() * 0.8 if self._names else max(20.0, size / 11)
        if self._names:
            return 30.0
        if self._scale is not Scale.LINEAR:
            return self._metrics.horizontalAdvance("0.9999") + 4
        widest = max(map(self._metrics.horizontalAdvance, self.tickStrings([low, high], 1, (high - low) / 20)))
        return max(widest + 16, 38)

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        """Return each tick's label: its number, or its name shortened to fit."""
        if self._scale is not Scale.LINEAR:
            return [number(value, 12) for value in self._scale.values(values).tolist()]
        if not self._names:
            return [to_step(value, spacing) for value in values]
        if self.orientation == "bottom":
            room = self.geometry().width() * spacing / max(self.range[1] - self.range[0], 1e-9) - 4
        else:
            room = self.geometry().width() - 8
        names = (self._names[round(value)] if 0 <= round(value) < len(self._names) else "" for value in values)
        return [self._metrics.elidedText(name, Qt.TextElideMode.ElideRight, room) for name in names]
