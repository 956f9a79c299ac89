"""Labels on a chart, placed so that none covers another."""

from collections.abc import Iterable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from bayesdec_gui.core.tables.inks import Ink
from bayesdec_gui.gui.widgets.theme import Theme

ROW = 17
"""The height of a label, in pixels."""


class Lettering:
    def __init__(self, painter: QPainter, theme: Theme, bounds: QRectF) -> None:
        self._painter, self._theme, self._bounds = painter, theme, bounds
        self._metrics = QFontMetricsF(painter.font())
        self._taken: list[QRectF] = []

    def width(self, text: str) -> float:
        return self._metrics.horizontalAdvance(text) + 8

    def keep_clear(self, rect: QRectF) -> None:
        self._taken.append(rect)

    def fitted(self, text: str, room: float) -> str:
        """The text, shortened to fit, or nothing if too little of it would be left."""
        short = self._metrics.elidedText(text, Qt.TextElideMode.ElideRight, room - 8)
        return short if short == text or len(short) > 7 else ""

    def write(
        self,
        text: str,
        places: Iterable[tuple[float, float]],
        ink: Ink,
        backed: bool = False,
        solid: bool = False,
    ) -> QRectF | None:
        """Write at the first free place, given as the left and top of the label."""
        width = self.width(text)
        for left, top in places:
            rect = QRectF(min(max(left, 1), self._bounds.width() - width - 1), top, width, ROW - 1)
            if top >= 0 and rect.bottom() <= self._bounds.height() and not any(map(rect.intersects, self._taken)):
                self._taken.append(rect)
                self._paint(text, rect, ink, backed, solid)
                return rect
        return None

    def _paint(self, text: str, rect: QRectF, ink: Ink, backed: bool, solid: bool) -> None:
        painter, colour, paper = self._painter, self._theme.colour(ink), QColor(self._theme.paper)
        if solid:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            painter.drawRoundedRect(rect, 3, 3)
        elif backed:
            painter.fillRect(rect.toAlignedRect(), paper)
        painter.setPen(paper if solid else colour)
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)
