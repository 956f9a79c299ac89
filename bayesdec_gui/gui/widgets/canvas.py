"""A widget that paints text and boxes directly, which is several times quicker than laying out rich text."""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QEvent, QPointF, QRect, Qt
from PySide6.QtGui import (
    QBrush,
    QColor,
    QFont,
    QFontMetrics,
    QFontMetricsF,
    QHelpEvent,
    QPainter,
    QPaintEvent,
    QRegion,
    QResizeEvent,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from bayesdec_gui.display.formats import with_hats_in_place
from bayesdec_gui.editing.sheets.colours import TEXT, ColourId
from bayesdec_gui.gui.widgets.controls import explain_terms, tip
from bayesdec_gui.gui.widgets.guard import guarded
from bayesdec_gui.gui.widgets.theme import Theme, theme_of
from bayesdec_gui.util.remembering import remembered

T = TypeVar("T")
LEFT, CENTRE, RIGHT = (
    int(each) for each in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight)
)
_WRAP, _MIDDLE = int(Qt.TextFlag.TextWordWrap), int(Qt.AlignmentFlag.AlignVCenter)
_REMEMBERED = 256  # texts
_SHORT = 30  # letters, of a text that may well fit on one line
_NUMBER = re.compile("[0-9.e−%]+")
_LARGE = 1.5  # times the usual size of text


class Face:
    """Holds a font at some weight and size, and measures texts. It remembers them, since an edit changes few."""

    def __init__(self, font: QFont, weight: QFont.Weight = QFont.Weight.Normal, scale: float = 1.0) -> None:
        self.font = QFont(font)
        self.font.setWeight(weight)
        self.font.setPointSizeF(font.pointSizeF() * scale)
        self.metrics = metrics = QFontMetrics(self.font)
        self.line, exact = metrics.height() + 1, QFontMetricsF(self.font)
        self.baseline = exact.ascent() - math.ceil(exact.height()) / 2
        """The pixels from the middle of a line down to where its letters stand."""

        @remembered(_REMEMBERED)
        def advance(text: str) -> float:
            """Return the exact width of a text on one line."""
            return exact.horizontalAdvance(text)

        def width(text: str) -> int:
            """Return the whole pixels that a text needs on one line."""
            return int(advance(text) + 1.5)

        @remembered(_REMEMBERED)
        def wrapped(text: str, room: float) -> QRect:
            """Return the bounds of a text that is wrapped to fit. They are wider than the room if one word is."""
            if len(text) < _SHORT and text.isascii() and text.isprintable() and width(text) < room:
                return QRect(0, 0, width(text) - 1, metrics.height())
            return metrics.boundingRect(QRect(0, 0, int(room), 0), _WRAP, text)

        self.advance, self.width, self.wrapped = advance, width, wrapped


@remembered(_REMEMBERED)
def _box(left: int, top: int, width: int, height: int) -> QRect:
    """Return a rectangle. It is shared, so do not change it: one that an edit leaves alone compares at once."""
    return QRect(left, top, width, height)


class _Words(NamedTuple):
    box: QRect
    flags: int
    shown: str
    font: QFont
    colour: QColor
    in_full: str
    start: tuple[float, float] | None
    """Where a number starts, on its baseline. That is quicker to paint from than a box, which Qt must lay out."""


class Drawing:
    """Collects the boxes and words to paint, from the top down. `y` is how far it has got."""

    def __init__(self, width: int, theme: Theme, faces: tuple[Face, Face, Face]) -> None:
        self.width, self.theme, self.y = width, theme, 0
        self.plain, self.bold, self.large = faces
        self.boxes: list[tuple[QRect, QBrush | QColor]] = []
        self.words: list[_Words] = []

    def fill(self, left: float, top: float, right: float, height: int, brush: QBrush | QColor) -> None:
        """Add a box whose top is `top` below the present height."""
        self.boxes.append((_box(round(left), round(self.y + top), round(right) - round(left), height), brush))

    def write(
        self,
        text: str,
        left: float,
        right: float,
        align: int = LEFT,
        colour: ColourId | QColor = TEXT,
        face: Face | None = None,
    ) -> None:
        """Add one line at the present height, shortened if it does not fit. Its tooltip then has it in full."""
        face, width = face or self.plain, round(right - left)
        shown = text if face.width(text) <= width else face.metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)
        self._add(round(left), width, face.line, align | _MIDDLE, shown, face, colour, text)

    def wrap(
        self,
        text: str,
        left: float,
        right: float,
        align: int = LEFT,
        colour: ColourId = TEXT,
        face: Face | None = None,
        height: int = 0,
    ) -> int:
        """Add a text on as many lines as it needs, in the middle of any `height`, and return the height taken."""
        face, width = face or self.plain, round(right - left)
        bounds, flags = face.wrapped(text, width), _WRAP
        if bounds.width() > width:  # one word is wider than the room
            flags = int(Qt.TextFlag.TextWrapAnywhere)
            bounds = face.metrics.boundingRect(QRect(0, 0, width, 0), flags, text)
        height = max(height, bounds.height() + 1)
        self._add(round(left), width, height, align | flags | _MIDDLE, text, face, colour, text)
        return height

    def changes_since(self, earlier: "Drawing | None") -> QRegion | None:
        """Return where this drawing differs from an earlier one, or None if the two are not laid out alike."""
        if earlier is None or earlier._outline != self._outline:
            return None
        region = QRegion()
        moved = [(old[0], new[0]) for old, new in zip(earlier.boxes, self.boxes, strict=True) if old != new]
        moved += [(old.box, new.box) for old, new in zip(earlier.words, self.words, strict=True) if old != new]
        for before, after in moved:
            region += after if before is after else before | after
        return region

    @property
    def _outline(self) -> tuple[object, ...]:
        return self.theme, self.width, len(self.boxes), len(self.words)

    def _add(
        self,
        left: int,
        width: int,
        height: int,
        flags: int,
        shown: str,
        face: Face,
        colour: ColourId | QColor,
        text: str,
    ) -> None:
        pen = colour if isinstance(colour, QColor) else self.theme.colour(colour)
        start = None
        if _NUMBER.fullmatch(shown) and (spare := width - face.advance(shown)) >= 0:
            indent = spare if flags & RIGHT else spare / 2 if flags & CENTRE else 0
            start = left + indent, self.y + height / 2 + face.baseline
        box = _box(left, self.y, width, height)
        self.words.append(_Words(box, flags, with_hats_in_place(shown), face.font, pen, text, start))


class Canvas(QWidget):
    """Shows whatever a function puts in a drawing, and is as tall as that. It explains the terms under the pointer."""

    def __init__(self, name: str) -> None:
        self._content: object = None
        self._draw: Callable[[Drawing, Any], None] | None = None
        self._drawing: Drawing | None = None
        self._faces: tuple[Face, Face, Face] | None = None
        self._least_height = 0
        super().__init__()
        self.setObjectName(name)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFixedHeight(0)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # or each widget behind it would be painted too

    def show_content(
        self, content: T | None, draw: Callable[[Drawing, T], None], in_words: str, is_partial: bool = False
    ) -> None:
        """Draw some content, or with None nothing. `in_words` says the same for screen readers and for copying.

        While the content `is_partial`, the canvas does not shrink, so the fields below it stay where they are.
        """
        self.setAccessibleName(in_words)
        self._least_height = self.height() if is_partial else 0
        if content != self._content or (self._drawing is not None and self._drawing.theme is not theme_of(self)):
            self._content, self._draw = content, draw
            self._lay_out()

    def _lay_out(self) -> None:
        if self._faces is None:
            font, heavy = self.font(), QFont.Weight.DemiBold
            self._faces = Face(font), Face(font, heavy), Face(font, heavy, _LARGE)
        before = self._drawing
        self._drawing = drawing = Drawing(self.width(), theme_of(self), self._faces)
        if self._content is not None and self._draw is not None:
            self._draw(drawing, self._content)
        if (height := max(drawing.y, self._least_height)) != self.maximumHeight():
            self.setFixedHeight(height)
        changes = drawing.changes_since(before)
        self.update(QRegion(self.rect()) if changes is None else changes)

    @guarded()
    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._drawing is not None and self._drawing.width != self.width():
            self._lay_out()

    @guarded()
    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.FontChange, QEvent.Type.PaletteChange, QEvent.Type.StyleChange):
            self._faces = None
            if self._drawing is not None:
                self._lay_out()

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent) or self._drawing is None:
            return super().event(event)
        words = next((each for each in self._drawing.words if each.box.contains(event.pos())), None)
        if words is not None and words.shown.endswith("…") and words.shown != words.in_full:
            QToolTip.showText(event.globalPos(), tip(words.in_full), self)
            return True
        return explain_terms("" if words is None else words.in_full, event, self)

    @guarded()
    def paintEvent(self, event: QPaintEvent) -> None:
        drawing, is_exposed = self._drawing, event.region().intersects
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor((drawing.theme if drawing else theme_of(self)).paper))
            if drawing is None:
                return
            for box, brush in drawing.boxes:
                painter.fillRect(box, brush)
            for box, flags, shown, font, colour, _, start in drawing.words:
                if is_exposed(box):
                    painter.setFont(font)
                    painter.setPen(colour)
                    if start is None:
                        painter.drawText(box, flags, shown)
                    else:
                        painter.drawText(QPointF(*start), shown)
