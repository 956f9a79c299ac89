"""Places the labels on a chart so that none covers another."""

from collections.abc import Iterable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from bayesdec_gui.core.tables.colours import ColourId
from bayesdec_gui.gui.widgets.theme import Theme

ROW_HEIGHT = 17
"""The height of a label, in pixels."""
_PADDING = 8  # pixels, both sides together
_MIN_SHORTENED_LENGTH = 8  # characters, with the ellipsis


class LabelPlacer:
    """Paints labels inside `bounds`, and remembers where they are so that later ones avoid them. Units are pixels."""

    def __init__(self, painter: QPainter, theme: Theme, bounds: QRectF) -> None:
        self._painter, self._theme, self._bounds = painter, theme, bounds
        self._metrics = QFontMetricsF(painter.font())
        self._occupied: list[QRectF] = []

    def width(self, text: str) -> float:
        """Return the width of a label with this text, including its padding."""
        return self._metrics.horizontalAdvance(text) + _PADDING

    def keep_clear(self, rect: QRectF) -> None:
        """Keep later labels out of a rectangle."""
        self._occupied.append(rect)

    def shorten(self, text: str, room: float) -> str:
        """Return the text, cut with an ellipsis to fit a width of `room`, or "" if too little of it would be left."""
        short = self._metrics.elidedText(text, Qt.TextElideMode.ElideRight, room - _PADDING)
        return short if short == text or len(short) >= _MIN_SHORTENED_LENGTH else ""

    def write(
        self,
        text: str,
        places: Iterable[tuple[float, float]],
        colour_id: ColourId,
        opaque: bool = False,
        inverted: bool = False,
    ) -> QRectF | None:
        """Paint a label at the first free one of `places`, and return its rectangle, or None if none is free.

        Each place is the label's left and top; a label that would stick out sideways is moved in. An `opaque` label
        hides what is behind it. An `inverted` one has text in the background colour on a coloured box.
        """
        width = self.width(text)
        for left, top in places:
            rect = QRectF(min(max(left, 1), self._bounds.width() - width - 1), top, width, ROW_HEIGHT - 1)
            if top >= 0 and rect.bottom() <= self._bounds.height() and not any(map(rect.intersects, self._occupied)):
                self._occupied.append(rect)
                self._paint(text, rect, colour_id, opaque, inverted)
                return rect
        return None

    def _paint(self, text: str, rect: QRectF, colour_id: ColourId, opaque: bool, inverted: bool) -> None:
        painter = self._painter
        foreground, background = self._theme.colour(colour_id), QColor(self._theme.paper)
        if inverted:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(foreground)
            painter.drawRoundedRect(rect, 3, 3)
        elif opaque:
            painter.fillRect(rect.toAlignedRect(), background)
        painter.setPen(background if inverted else foreground)
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)
