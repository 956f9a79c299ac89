"""A chart's title and legend, or its caption: pieces of text that flow into lines."""

from collections.abc import Sequence
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from bayesdec_gui.charts.marks import Area, Bars, Chart, Curve, Dash
from bayesdec_gui.gui.panes.lettering import ROW
from bayesdec_gui.gui.panes.painting import AREA_OPACITY, pen
from bayesdec_gui.gui.theme import Theme
from bayesdec_gui.words.inks import Ink

_SAMPLE = 20
_MOST_KEYS = 14


class Piece(NamedTuple):
    text: str
    bold: bool = False
    ink: Ink | None = None
    line: Dash | None = None
    opacity: float = 1.0


def title_and_legend(chart: Chart) -> list[Piece]:
    keys = {}
    for mark in chart.marks:
        if mark.key:
            shaded = isinstance(mark, Area) or (isinstance(mark, Bars) and mark.bottom is not None)
            line = mark.dash if isinstance(mark, Curve) else None
            keys[Piece(mark.key, False, mark.ink, line, AREA_OPACITY if shaded else 1.0)] = shaded
    ordered = sorted(keys, key=keys.__getitem__)
    more = [Piece(f"and {len(ordered) - _MOST_KEYS} more")] * (len(ordered) > _MOST_KEYS)
    return [Piece(chart.title, bold=True), *ordered[:_MOST_KEYS], *more]


def caption(chart: Chart) -> list[Piece]:
    return [Piece(word) for sentence in chart.caption for word in sentence.split()]


class FlowingText(pg.GraphicsWidget):
    def __init__(self, font: QFont, indent: float) -> None:
        super().__init__()
        bold = QFont(font)
        bold.setWeight(QFont.Weight.DemiBold)
        self._fonts, self._indent = {False: font, True: bold}, indent
        self._content: tuple[Sequence[Piece], float, Theme] | None = None
        self.depth = 0
        self._placed: list[tuple[Piece, QRectF]] = []

    def display(self, pieces: Sequence[Piece], width: float, theme: Theme) -> None:
        if (pieces, width, theme) == self._content:
            return
        self._content, self._placed = (pieces, width, theme), []
        x, y = self._indent, 0.0
        for piece in pieces:
            metrics, sample = QFontMetricsF(self._fonts[piece.bold]), _SAMPLE * (piece.ink is not None)
            room = (width - self._indent - sample) * (0.8 if sample else 1)
            text = metrics.elidedText(piece.text, Qt.TextElideMode.ElideRight, room)
            length = sample + metrics.horizontalAdvance(text)
            if x + length > width and x > self._indent:
                x, y = self._indent, y + ROW
            self._placed.append((piece._replace(text=text), QRectF(x, y + 2, length + 4, ROW)))
            x += length + (14 if piece.bold or sample else metrics.horizontalAdvance(" "))
        self.depth = int(y) + ROW + 4 if pieces else 0
        self.update()

    @pg.debug.warnOnException  # an exception that escapes paint() is a segfault
    def paint(self, painter: QPainter, *_: object) -> None:
        if self._content is None:
            return
        theme = self._content[2]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for piece, rect in self._placed:
            middle = rect.center().y()
            if piece.ink is not None and piece.line is not None:
                painter.setPen(pen(theme, piece.ink, 2.5 if piece.line == "solid" else 1.4, piece.line))
                painter.drawLine(QLineF(rect.left(), middle, rect.left() + _SAMPLE - 4, middle))
            elif piece.ink is not None:
                painter.fillRect(
                    QRectF(rect.left() + 5, middle - 5, 11, 10), theme.colour(piece.ink, piece.opacity)
                )
            painter.setFont(self._fonts[piece.bold])
            painter.setPen(QColor(theme.text))
            place = rect.adjusted(_SAMPLE * (piece.ink is not None), 0, 0, 0)
            painter.drawText(place, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, piece.text)
