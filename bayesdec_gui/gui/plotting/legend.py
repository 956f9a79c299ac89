"""Lays out and paints a chart's title, legend and caption, with every name in full."""

import math
from bisect import bisect_right
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from itertools import accumulate, groupby
from typing import Literal, NamedTuple, get_args

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QFont, QPainter

from bayesdec_gui.display.charts.marks import (
    Area,
    Bars,
    Chart,
    Curve,
    Dash,
    Dot,
    HeatMap,
    IntervalBand,
    Mark,
    Patch,
    Shape,
    Whisker,
)
from bayesdec_gui.editing.sheets.colours import ColourId
from bayesdec_gui.gui.plotting.labels import ROW_HEIGHT, draw_text, text_measure
from bayesdec_gui.gui.plotting.shapes import AREA_OPACITY, curve_pen, heat_colour, paint_regions, paint_whisker
from bayesdec_gui.gui.widgets.guard import guarded
from bayesdec_gui.gui.widgets.theme import LIGHT, Theme

_SWATCH_WIDTH = 20  # pixels
_ENTRY_GAP = 14  # pixels after a legend entry
_MAX_LEGEND_ENTRIES = 14
_FEW_ENTRIES = 6
_LEAST_INDENT = 4.0  # pixels, for text that needs the room above the left axis


class Piece(NamedTuple):
    """Holds a title, a sentence of a caption, or a legend entry."""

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
    def is_shading(self) -> bool:
        """Whether it is the entry of an area, a region or an interval, rather than of a series."""
        return self.swatch in ("area", "region", "whisker")

    @property
    def swatch_width(self) -> int:
        """The pixels that the swatch takes up before the text."""
        if self.colour_id is None:
            return 0
        return (3 if self.swatch == "ramp" else 2 if self.is_long else 1) * _SWATCH_WIDTH


def legend_entry(mark: Mark) -> Piece:
    """Return a mark's entry in the legend."""
    match mark:
        case Curve() if mark.opacity < 1:
            return Piece(mark.key, colour_id=mark.colour_id, swatch="area")
        case Curve():
            text = f"{mark.key}, AUC {mark.auc}" if mark.shows_auc and mark.auc else mark.key
            is_thick = mark.dash != "solid" and mark.width >= 2
            return Piece(text, colour_id=mark.colour_id, swatch=mark.dash, is_thick=is_thick)
        case HeatMap():
            return Piece(f"{mark.key}: {' to '.join(mark.ends)}", colour_id=mark.colour_id, swatch="ramp")
        case IntervalBand() | Whisker():
            return Piece(mark.key, colour_id=mark.colour_id, swatch="whisker")
        case Patch():
            return Piece(mark.key, colour_id=mark.colour_id, swatch="region")
        case Shape(region=True) if mark.opacity > Shape.OPACITY:
            return Piece(mark.key, colour_id=mark.colour_id, swatch="area", opacity=mark.opacity)
        case Shape():
            swatch: Literal["region", "solid"] = "region" if mark.region else "solid"
            return Piece(mark.key, colour_id=mark.colour_id, swatch=swatch)
        case Area():
            return Piece(mark.key, colour_id=mark.colour_id, swatch="area", opacity=max(mark.opacity, AREA_OPACITY))
    shaded = isinstance(mark, Bars) and mark.bottom is not None
    return Piece(mark.key, colour_id=mark.colour_id, swatch="area" if shaded else "bar")


def legend(chart: Chart, given: Collection[Piece] = ()) -> list[Piece]:
    """Return each distinct legend entry, with areas, regions and intervals last.

    It leaves out those `given` by an earlier plot, and that of the only solid curve if the title starts with its name.
    A long legend also leaves out the classes that are named at their centres, and any action that has the colour
    of a class that is given, and ends in its name.
    """
    keyed = [mark for mark in chart.marks if mark.key] if chart.has_legend else []
    distinct = dict.fromkeys(map(legend_entry, keyed))
    solid = [entry for entry in distinct if entry.swatch == "solid"]
    titled = solid if len(solid) == 1 and f"{chart.title} ".startswith(f"{solid[0].text} ") else []
    entries = [entry for entry in distinct if entry not in given and entry not in titled]
    if len(entries) > _FEW_ENTRIES:
        named = {
            (each.label, each.colour_id) for each in chart.marks if isinstance(each, Dot) and each.role == "centre"
        }
        entries = [entry for entry in entries if entry.is_shading or (entry.text, entry.colour_id) not in named]
        colours = {each.colour_id for each in given}
        entries = [
            entry
            for entry in entries
            if entry.colour_id not in colours or not any(_echoes(entry, each) for each in given)
        ]
    entries.sort(key=lambda entry: entry.is_shading)
    if any(entry.is_thick for entry in entries):
        entries = [entry._replace(is_long=entry.swatch in get_args(Dash)) for entry in entries]
    if len(entries) > _MAX_LEGEND_ENTRIES + 1:
        entries = [*entries[:_MAX_LEGEND_ENTRIES], Piece(f"and {len(entries) - _MAX_LEGEND_ENTRIES} more")]
    return entries


def _echoes(entry: Piece, earlier: Piece) -> bool:
    return entry.colour_id == earlier.colour_id and entry.text.endswith(f" {earlier.text}")


def _lines(text: str, width_of: Callable[[str], float], room: float) -> Iterator[str]:
    """Break a text into lines of at most `room` pixels: between words, or inside one that is too long by itself."""
    while width_of(text) > room and len(text) > 1:
        ends = range(1, len(text))
        fitting = max(bisect_right(ends, room, key=lambda end: width_of(text[:end])), 1)
        end = text.rfind(" ", 0, fitting + 1) + 1 or fitting
        yield text[:end].rstrip()
        text = text[end:].lstrip()
    if text:
        yield text


def _column_widths(widths: Sequence[float], room: float) -> list[float]:
    """Return the widths, gaps included, of the columns that hold entries of these widths in the fewest rows."""
    for rows in range(1, len(widths)):
        count = math.ceil(len(widths) / rows)
        columns = [max(widths[i::count]) + _ENTRY_GAP for i in range(count)]
        if sum(columns) - _ENTRY_GAP <= room:
            return columns
    return [max(widths) + _ENTRY_GAP]


class TextBlock(pg.GraphicsWidget):
    """Shows sentences, each from a new line, and then a legend.

    The legend follows a title of one line if all of it fits there. Otherwise it has a line of its own, or columns.
    Its series and its shadings are laid out apart if that saves a line.
    """

    def __init__(self, font: QFont) -> None:
        super().__init__()
        bold = QFont(font)
        bold.setWeight(QFont.Weight.DemiBold)
        self._regular_font, self._bold_font = font, bold
        # Whether bold or not. A drag changes few of the texts, and each layout that is tried measures them all.
        self._measures = [text_measure(each, 256) for each in (font, bold)]
        self._content: tuple[Sequence[Piece], Sequence[Piece], float, float] | None = None
        self._theme = LIGHT
        self.text_height = 0
        """The pixels that the lines take up, as last laid out."""
        self.placed: list[tuple[Piece, QRectF]] = []
        """Each line of a sentence or an entry, with the rectangle that it fills."""

    @property
    def appearance(self) -> Hashable:
        """All that decides how the text looks, apart from its place."""
        return self._theme, *((piece, rect.x(), rect.y()) for piece, rect in self.placed)

    def _font_of(self, piece: Piece) -> QFont:
        return self._bold_font if piece.bold else self._regular_font

    def _width_of(self, piece: Piece) -> float:
        return piece.swatch_width + self._measures[piece.bold](piece.text)

    def display(
        self, sentences: Sequence[Piece], entries: Sequence[Piece], width: float, theme: Theme, indent: float
    ) -> None:
        """Lay out the text up to `width` pixels, and set `text_height`. It starts at `indent` if that costs no line."""
        if (sentences, entries, width, indent) == self._content and theme is self._theme:
            return
        self._content, self._theme = (sentences, entries, width, indent), theme
        rows, self.placed = self._lay_out(sentences, [entries] if entries else [], indent, width)
        kinds: list[Sequence[Piece]] = [list(kind) for _, kind in groupby(entries, lambda entry: entry.is_shading)]
        others = [([entries], _LEAST_INDENT), (kinds, indent)] if len(kinds) > 1 else []
        for groups, left in [*others, (kinds, _LEAST_INDENT)]:
            if rows > max(len(sentences), len(groups), 1):
                fewer, placed = self._lay_out(sentences, groups, left, width)
                if fewer < rows:
                    rows, self.placed = fewer, placed
        self.text_height = rows * ROW_HEIGHT + 4 if rows else 0
        self.update()

    def _lay_out(
        self, sentences: Sequence[Piece], groups: Sequence[Sequence[Piece]], left: float, right: float
    ) -> tuple[int, list[tuple[Piece, QRectF]]]:
        """Return how many rows the text needs between two edges, and where each of its lines lies."""
        placed: list[tuple[Piece, QRectF]] = []

        def put(piece: Piece, x: float, row: int) -> int:
            """Place a piece, and return the first row below it."""
            swatch_width, width_of = piece.swatch_width, self._measures[piece.bold]
            for i, text in enumerate(_lines(piece.text, width_of, right - x - swatch_width + 0.01)):
                line = (
                    piece if text == piece.text else piece._replace(text=text, colour_id=None if i else piece.colour_id)
                )
                start, end = x + swatch_width * (i > 0), x + swatch_width + width_of(text)
                placed.append((line, QRectF(start, row * ROW_HEIGHT + 2, end - start, ROW_HEIGHT)))
                row += 1
            return row

        rows = 0
        for sentence in sentences:
            rows = put(sentence, left, rows)
        for entries in groups:
            widths, first = list(map(self._width_of, entries)), left
            if len(placed) == 1 and placed[0][1].right() + sum(widths) + _ENTRY_GAP * len(widths) <= right:
                first, rows = placed[0][1].right() + _ENTRY_GAP, 0
            lefts = list(accumulate(_column_widths(widths, right - first)[:-1], initial=first))
            for start in range(0, len(entries), len(lefts)):
                rows = max([put(entry, x, rows) for entry, x in zip(entries[start:], lefts, strict=False)])
        return rows, placed

    @guarded()
    def paint(self, painter: QPainter, *_: object) -> None:
        theme = self._theme
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for piece, rect in self.placed:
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
            paint_regions(painter, theme, [(rect.adjusted(0, -1, 0, 1), colour_id)], 1.5 * Shape.OPACITY)
        case "bar" | "area":
            painter.fillRect(
                rect.adjusted(5, 0, 0, 0), theme.colour(colour_id, piece.opacity if piece.swatch == "area" else 1)
            )
        case dash:
            painter.setPen(curve_pen(theme, colour_id, 2.0 if dash == "solid" or piece.is_thick else 1.4, dash))
            painter.drawLine(QLineF(rect.left(), rect.center().y(), rect.right(), rect.center().y()))
