"""Places the labels on a chart so that none covers another, or touches the data."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain

from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen, QStaticText

from bayesdec_gui.editing.sheets.colours import ColourId
from bayesdec_gui.gui.plotting.ink import Ink
from bayesdec_gui.gui.plotting.shapes import is_on_screen
from bayesdec_gui.gui.widgets.theme import Theme
from bayesdec_gui.util.remembering import remembered

ROW_HEIGHT = 17
"""The height of a label, in pixels."""
Place = tuple[float, float]
"""The left and the top of a label, in pixels."""
_HAT = "\u0302"
_FROM_THE_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
_PADDING = 8  # pixels, both sides together
_ROUND_THE_LETTERS = QMarginsF(3, 2, 3, 2)  # the part of a label that data may touch
_REMEMBERED = 64  # texts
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


def around(place: Place, reach: float, step: float = 6.0) -> Iterator[Place]:
    """Yield places on ever wider circles round one, up to `reach` pixels from it and at first `step` apart."""
    radius = step
    while radius <= reach:
        count = round(2 * math.pi * radius / step)
        for i in range(count):
            angle = 2 * math.pi * i / count
            yield place[0] + radius * math.sin(angle), place[1] - radius * math.cos(angle)
        step = max(step, radius / 5)
        radius += step


def text_measure(font: QFont, most: int) -> Callable[[str], float]:
    """Return a function that gives the width of a text, and remembers so many of them."""
    metrics = QFontMetricsF(font)

    @remembered(most)
    def width_of(text: str) -> float:  # wrapping Qt's own method would read its docstring, which PySide is slow to make
        return metrics.horizontalAdvance(text)

    return width_of


class Lettering:
    """Holds the font of the labels, and measures them. It remembers the latest, since plots and frames share most."""

    def __init__(self, font: QFont) -> None:
        self.font, self.metrics = font, QFontMetricsF(font)
        self.width = text_measure(font, _REMEMBERED)
        self.laid_out = remembered(_REMEMBERED // 4)(_laid_out)
        """Gives a text with its glyphs chosen and placed, which paints in a fraction of the time."""
        self.half_height = math.ceil(self.metrics.height()) / 2


def _laid_out(text: str) -> QStaticText:
    result = QStaticText(text)
    result.setTextFormat(Qt.TextFormat.PlainText)
    return result


class LabelPlacer:
    """Paints labels inside `bounds`, away from the `ink` of the data and from earlier labels. Units are pixels."""

    def __init__(self, painter: QPainter, theme: Theme, bounds: QRectF, ink: Ink, lettering: Lettering) -> None:
        self._painter, self._theme, self._bounds, self._ink = painter, theme, bounds, ink
        self._lettering, self._is_on_screen = lettering, is_on_screen(painter)
        self._occupied: list[QRectF] = []

    def width(self, text: str) -> float:
        """Return the width of a label with this text, including its padding."""
        return self._lettering.width(text) + _PADDING

    def keep_clear(self, rect: QRectF) -> None:
        """Keep later labels out of a rectangle."""
        self._occupied.append(rect)

    def shorten(self, text: str, room: float, keeps_end: bool = False) -> str:
        """Return the text, cut with an ellipsis to fit a width of `room`, or "" if too little of it would be left."""
        if room <= _PADDING:
            return ""
        if self.width(text) <= room:
            return text
        if len(text) < _MIN_SHORTENED_LENGTH:
            return ""
        mode = Qt.TextElideMode.ElideMiddle if keeps_end else Qt.TextElideMode.ElideRight
        short = self._lettering.metrics.elidedText(text, mode, room - _PADDING)
        return short if short == text or len(short) >= _MIN_SHORTENED_LENGTH else ""

    def write(
        self,
        text: str,
        places: Iterable[Place],
        colour_id: ColourId,
        opaque: bool = False,
        inverted: bool = False,
        further: Iterable[Place] = (),
        is_needed: bool = True,
    ) -> QRectF | None:
        """Paint a label at the first of `places` that is clear, and return its rectangle, or None if it is left out.

        It is left out if other labels have taken all of `places`. If only data is in the way, the places `further` off
        are tried, and then a label that `is_needed` takes its first place anyway, for the data to be painted over it.

        An `opaque` label hides the shading behind it. An `inverted` one has text in the background colour on a
        coloured box.
        """
        width = self.width(text)
        near = self._vacant(places, width)
        if (first := next(near, None)) is None:
            return None
        vacant = chain([first], near, self._vacant(further, width))
        margins = QMarginsF() if inverted else _ROUND_THE_LETTERS
        rect = next((each for each in vacant if not self._ink.touches(each.marginsRemoved(margins))), None)
        if rect is None:
            if not is_needed:
                return None
            rect, inverted = first, False  # a curve would not show on the coloured box
        self._occupied.append(rect)
        self._paint(text, rect, colour_id, opaque, inverted)
        return rect

    def _vacant(self, places: Iterable[Place], width: float) -> Iterator[QRectF]:
        """Yield the rectangle at each place that no label has taken. One that would stick out sideways is moved in."""
        last_left, last_top = self._bounds.width() - width - 1, self._bounds.height() - ROW_HEIGHT + 1
        for left, top in places:
            if 0 <= top <= last_top:
                rect = QRectF(min(max(left, 1), last_left), top, width, ROW_HEIGHT - 1)
                if not any(map(rect.intersects, self._occupied)):
                    yield rect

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
        if self._is_on_screen and text.replace("−", "-").isascii() and text.isprintable():
            corner = QPointF(rect.left() + _PADDING / 2, rect.center().y() - self._lettering.half_height)
            painter.drawStaticText(corner, self._lettering.laid_out(text))
        else:
            draw_text(painter, rect.adjusted(_PADDING / 2, 0, 0, 0), text)
