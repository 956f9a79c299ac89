"""A chart's title and legend, or its caption: pieces of text that flow into lines."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from bayesdec_gui.charts.marks import Area, Bars, Chart, Curve, Dash, Doubt, Mark, Patch, Ramp, Shape, Whisker
from bayesdec_gui.core.tables.inks import Ink
from bayesdec_gui.gui.plotting.lettering import ROW
from bayesdec_gui.gui.plotting.shapes import AREA_OPACITY, paint_region, paint_whisker, pen, shade
from bayesdec_gui.gui.widgets.guard import guarded
from bayesdec_gui.gui.widgets.theme import Theme

_SAMPLE = 20
_MOST_KEYS = 14


class Piece(NamedTuple):
    text: str
    bold: bool = False
    ink: Ink | None = None
    dataset: Dash | Literal["bar", "area", "region", "ramp", "whisker"] = "solid"

    @property
    def indent(self) -> int:
        return 0 if self.ink is None else 4 * _SAMPLE if self.dataset == "ramp" else _SAMPLE


_NEW_LINE = Piece("")


def _keys(mark: Mark) -> list[Piece]:
    match mark:
        case Ramp():
            return [Piece(f"{mark.key}   {mark.ends[0]}"), Piece(mark.ends[1], ink=mark.ink, dataset="ramp")]
        case Doubt() | Whisker():
            return [Piece(mark.key, ink=mark.ink, dataset="whisker")]
        case Curve() if mark.opacity < 1:
            return [Piece(mark.key, ink=mark.ink, dataset="area")]
        case Curve():
            return [Piece(mark.key, ink=mark.ink, dataset=mark.dash)]
        case Patch():
            return [Piece(mark.key, ink=mark.ink, dataset="region")]
        case Shape():
            return [Piece(mark.key, ink=mark.ink, dataset="region" if mark.region else "solid")]
    shaded = isinstance(mark, Area) or (isinstance(mark, Bars) and mark.bottom is not None)
    return [Piece(mark.key, ink=mark.ink, dataset="area" if shaded else "bar")]


def title_and_legend(chart: Chart) -> list[Piece]:
    keys = dict.fromkeys(key for mark in chart.marks if mark.key for key in _keys(mark))
    ordered = sorted(keys, key=lambda key: key.dataset in ("area", "region", "whisker"))
    more = [Piece(f"and {len(ordered) - _MOST_KEYS} more")] if len(ordered) > _MOST_KEYS else []
    return [*(Piece(word, bold=True) for word in chart.title.split()), Piece(" "), *ordered[:_MOST_KEYS], *more]


def caption(chart: Chart) -> list[Piece]:
    """Each sentence starts a line."""
    return [piece for sentence in chart.caption for piece in (*map(Piece, sentence.split()), _NEW_LINE)][:-1]


class FlowingText(pg.GraphicsWidget):
    def __init__(self, font: QFont) -> None:
        super().__init__()
        bold = QFont(font)
        bold.setWeight(QFont.Weight.DemiBold)
        self._fonts = {False: font, True: bold}
        self._content: tuple[Sequence[Piece], float, Theme, float] | None = None
        self.depth = 0
        self._placed: list[tuple[Piece, QRectF]] = []

    def display(self, pieces: Sequence[Piece], width: float, theme: Theme, indent: float) -> None:
        if (pieces, width, theme, indent) == self._content:
            return
        self._content, self._placed = (pieces, width, theme, indent), []
        x, y = indent, 0.0
        for piece in pieces:
            metrics, dataset = QFontMetricsF(self._fonts[piece.bold]), piece.indent
            room = (width - indent - dataset) * (0.8 if dataset else 1)
            text = metrics.elidedText(piece.text, Qt.TextElideMode.ElideRight, room)
            length = dataset + metrics.horizontalAdvance(text)
            if (x + length > width or piece is _NEW_LINE) and x > indent:
                x, y = indent, y + ROW
            if piece is _NEW_LINE:
                continue
            self._placed.append((piece._replace(text=text), QRectF(x, y + 2, length + 4, ROW)))
            x += length + (14 if dataset else metrics.horizontalAdvance(" "))
        self.depth = int(y) + ROW + 4 if pieces else 0
        self.update()

    @guarded()
    def paint(self, painter: QPainter, *_: object) -> None:
        if self._content is None:
            return
        theme = self._content[2]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for piece, rect in self._placed:
            if piece.ink is not None:
                _paint_sample(
                    painter, theme, piece, piece.ink, QRectF(rect.left(), rect.center().y() - 5, piece.indent - 4, 10)
                )
            painter.setFont(self._fonts[piece.bold])
            painter.setPen(QColor(theme.text))
            place = rect.adjusted(piece.indent, 0, 0, 0)
            painter.drawText(place, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, piece.text)


def _paint_sample(painter: QPainter, theme: Theme, piece: Piece, ink: Ink, rect: QRectF) -> None:
    match piece.dataset:
        case "ramp":
            for step in range(10):
                left = rect.left() + step * rect.width() / 10
                painter.fillRect(QRectF(left, rect.top(), rect.right() - left, 10), shade(theme, ink, step / 9))
        case "whisker":
            paint_whisker(painter, theme, QLineF(rect.left(), rect.center().y(), rect.right(), rect.center().y()), ink)
        case "region":
            paint_region(painter, theme, rect.adjusted(0, -1, 0, 1), ink, 1.5 * Shape.OPACITY)
        case "bar" | "area":
            painter.fillRect(
                rect.adjusted(5, 0, 0, 0), theme.colour(ink, AREA_OPACITY if piece.dataset == "area" else 1)
            )
        case dash:
            painter.setPen(pen(theme, ink, 2.5 if dash == "solid" else 1.4, dash))
            painter.drawLine(QLineF(rect.left(), rect.center().y(), rect.right(), rect.center().y()))
