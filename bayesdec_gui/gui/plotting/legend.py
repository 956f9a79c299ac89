"""Lays out and paints a chart's title, legend and caption as pieces of text that wrap into lines."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from bayesdec_gui.display.charts.marks import (
    Area,
    Bars,
    Chart,
    Curve,
    Dash,
    HeatMap,
    IntervalBand,
    Mark,
    Patch,
    Shape,
    Whisker,
)
from bayesdec_gui.editing.sheets.colours import ColourId
from bayesdec_gui.gui.plotting.labels import ROW_HEIGHT, draw_text
from bayesdec_gui.gui.plotting.shapes import AREA_OPACITY, curve_pen, heat_colour, paint_region, paint_whisker
from bayesdec_gui.gui.widgets.guard import guarded
from bayesdec_gui.gui.widgets.theme import Theme

_SWATCH_WIDTH = 20  # pixels
_ENTRY_GAP = 14  # pixels after a legend entry
_MAX_LEGEND_ENTRIES = 14


class Piece(NamedTuple):
    """Holds one word or one legend entry, which is never split between lines."""

    text: str
    bold: bool = False
    colour_id: ColourId | None = None
    """The colour of the swatch before the text, or None for no swatch."""
    swatch: Dash | Literal["bar", "area", "region", "ramp", "whisker"] = "solid"
    """How the swatch is drawn. A dash style means a short line."""
    opacity: float = AREA_OPACITY
    """The opacity of an area's swatch."""
    is_thick: bool = False
    """Whether a dashed line is as thick as a solid one."""
    is_long: bool = False
    """Whether the swatch is long enough to show a pattern of thick dashes."""

    @property
    def swatch_width(self) -> int:
        """The pixels that the swatch takes up before the text."""
        if self.colour_id is None:
            return 0
        return (4 if self.swatch == "ramp" else 2 if self.is_long else 1) * _SWATCH_WIDTH


_NEW_LINE = Piece("")  # recognised by identity


def _legend_entries(mark: Mark) -> list[Piece]:
    """Return a mark's entry in the legend. A heat map has two, for the labels on each side of its colour scale."""
    match mark:
        case HeatMap():
            return [Piece(f"{mark.key}   {mark.ends[0]}"), Piece(mark.ends[1], colour_id=mark.colour_id, swatch="ramp")]
        case IntervalBand() | Whisker():
            return [Piece(mark.key, colour_id=mark.colour_id, swatch="whisker")]
        case Curve() if mark.opacity < 1:
            return [Piece(mark.key, colour_id=mark.colour_id, swatch="area")]
        case Curve():
            text = f"{mark.key}, AUC {mark.auc}" if mark.shows_auc and mark.auc else mark.key
            is_thick = mark.dash != "solid" and mark.width >= 2
            return [Piece(text, colour_id=mark.colour_id, swatch=mark.dash, is_thick=is_thick)]
        case Patch():
            return [Piece(mark.key, colour_id=mark.colour_id, swatch="region")]
        case Shape(region=True) if mark.opacity > Shape.OPACITY:
            return [Piece(mark.key, colour_id=mark.colour_id, swatch="area", opacity=mark.opacity)]
        case Shape():
            swatch: Literal["region", "solid"] = "region" if mark.region else "solid"
            return [Piece(mark.key, colour_id=mark.colour_id, swatch=swatch)]
        case Area():
            return [Piece(mark.key, colour_id=mark.colour_id, swatch="area", opacity=max(mark.opacity, AREA_OPACITY))]
    shaded = isinstance(mark, Bars) and mark.bottom is not None
    return [Piece(mark.key, colour_id=mark.colour_id, swatch="area" if shaded else "bar")]


def title_and_legend(chart: Chart) -> list[Piece]:
    """Return the words of the title, then each distinct legend entry, with areas, regions and intervals last."""
    keyed = [mark for mark in chart.marks if mark.key] if chart.has_legend else []
    if not (keyed or chart.title):
        return []
    distinct = dict.fromkeys(entry for mark in keyed for entry in _legend_entries(mark))
    entries = sorted(distinct, key=lambda entry: entry.swatch in ("area", "region", "whisker"))
    if any(entry.is_thick for entry in entries):
        entries = [entry._replace(is_long=entry.swatch in get_args(Dash)) for entry in entries]
    if len(entries) > _MAX_LEGEND_ENTRIES:
        entries = [*entries[:_MAX_LEGEND_ENTRIES], Piece(f"and {len(entries) - _MAX_LEGEND_ENTRIES} more")]
    title = [Piece(word, bold=True) for word in chart.title.split()]
    return [*title, Piece(" "), *entries] if title else entries


def caption(chart: Chart) -> list[Piece]:
    """Return the words of the caption, with a line break between sentences."""
    pieces: list[Piece] = []
    for sentence in chart.caption:
        pieces += [*map(Piece, sentence.split()), _NEW_LINE]
    return pieces[:-1]


class FlowingText(pg.GraphicsWidget):
    """Shows pieces of text from left to right, starting a new line when one is full."""

    def __init__(self, font: QFont) -> None:
        super().__init__()
        bold = QFont(font)
        bold.setWeight(QFont.Weight.DemiBold)
        self._regular_font, self._bold_font = font, bold
        self._content: tuple[Sequence[Piece], float, Theme, float] | None = None
        self.text_height = 0
        """The pixels that the lines take up, as last laid out."""
        self._placed: list[tuple[Piece, QRectF]] = []

    def _font_of(self, piece: Piece) -> QFont:
        return self._bold_font if piece.bold else self._regular_font

    def display(self, pieces: Sequence[Piece], width: float, theme: Theme, indent: float) -> None:
        """Lay out the pieces in lines that run from `indent` to `width`, in pixels, and set `text_height`."""
        if (pieces, width, theme, indent) == self._content:
            return
        self._content, self._placed = (pieces, width, theme, indent), []
        x, y = indent, 0.0
        for piece in pieces:
            metrics = QFontMetricsF(self._font_of(piece))
            swatch_width = piece.swatch_width
            room = (width - indent - swatch_width) * (0.8 if swatch_width and not piece.is_long else 1)
            text = metrics.elidedText(piece.text, Qt.TextElideMode.ElideRight, room)
            length = swatch_width + metrics.horizontalAdvance(text)
            if (x + length > width or piece is _NEW_LINE) and x > indent:
                x, y = indent, y + ROW_HEIGHT
            if piece is _NEW_LINE:
                continue
            self._placed.append((piece._replace(text=text), QRectF(x, y + 2, length + 4, ROW_HEIGHT)))
            x += length + (_ENTRY_GAP if swatch_width else metrics.horizontalAdvance(" "))
        self.text_height = int(y) + ROW_HEIGHT + 4 if pieces else 0
        self.update()

    @guarded()
    def paint(self, painter: QPainter, *_: object) -> None:
        if self._content is None:
            return
        theme = self._content[2]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for piece, rect in self._placed:
            if piece.colour_id is not None:
                swatch_rect = QRectF(rect.left(), rect.center().y() - 5, piece.swatch_width - 4, 10)
                _paint_swatch(painter, theme, piece, piece.colour_id, swatch_rect)
            painter.setFont(self._font_of(piece))
            painter.setPen(QColor(theme.text))
            place = rect.adjusted(piece.swatch_width, 0, 0, 0)
            draw_text(painter, place, piece.text)


def _paint_swatch(painter: QPainter, theme: Theme, piece: Piece, colour_id: ColourId, rect: QRectF) -> None:
    """Paint the small sample of a mark that stands before its name in the legend."""
    match piece.swatch:
        case "ramp":
            for step in range(10):
                left = rect.left() + step * rect.width() / 10
                painter.fillRect(
                    QRectF(left, rect.top(), rect.right() - left, 10), heat_colour(theme, colour_id, step / 9)
                )
        case "whisker":
            paint_whisker(
                painter, theme, QLineF(rect.left(), rect.center().y(), rect.right(), rect.center().y()), colour_id
            )
        case "region":
            paint_region(painter, theme, rect.adjusted(0, -1, 0, 1), colour_id, 1.5 * Shape.OPACITY)
        case "bar" | "area":
            painter.fillRect(
                rect.adjusted(5, 0, 0, 0), theme.colour(colour_id, piece.opacity if piece.swatch == "area" else 1)
            )
        case dash:
            painter.setPen(curve_pen(theme, colour_id, 2.0 if dash == "solid" or piece.is_thick else 1.4, dash))
            painter.drawLine(QLineF(rect.left(), rect.center().y(), rect.right(), rect.center().y()))
