"""Places the labels on a chart so that none covers another."""

from collections.abc import Iterable
from itertools import accumulate

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from bayesdec_gui.editing.sheets.colours import ColourId
from bayesdec_gui.gui.widgets.theme import Theme

ROW_HEIGHT = 17
"""The height of a label, in pixels."""
_HAT = "\u0302"
_FROM_THE_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
_PADDING = 8  # pixels, both sides together
_MIN_SHORTENED_LENGTH = 8  # characters, with the ellipsis


def draw_text(painter: QPainter, rect: QRectF, text: str) -> None:
    """Write one line from the left of a rectangle, halfway up.

    A hat, as in x̂, is drawn as a line. As a combining character, fonts and SVG viewers drop it or put it askew.
    """
    painter.drawText(rect, _FROM_THE_LEFT, text.replace(_HAT, ""))
    if _HAT not in text:
        return
    metrics = QFontMetricsF(painter.font())
    baseline, size = rect.center().y() - metrics.height() / 2 + metrics.ascent(), metrics.xHeight() / 3
    painter.save()
    painter.setPen(QPen(painter.pen().color(), size / 2.2))
    for before in accumulate(text.split(_HAT)[:-1]):
        x = rect.left() + metrics.horizontalAdvance(before) - metrics.horizontalAdvance(before[-1:]) / 2
        y = baseline + metrics.tightBoundingRect(before[-1:]).top() - size / 2
        painter.drawPolyline([QPointF(x - size, y), QPointF(x, y - size), QPointF(x + size, y)])
    painter.restore()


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
        draw_text(painter, rect.adjusted(_PADDING / 2, 0, 0, 0), text)
