"""Draws typeset lines of working as outlines, which are sharp on any screen and are vectors in a PDF."""

import functools
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QTransform

from bayesdec_gui.display.formats import with_hats_in_place
from bayesdec_gui.display.notation.breaking import Line, Run, Sides, broken, equals_column, sides_of
from bayesdec_gui.display.notation.glyphs import Typeset
from bayesdec_gui.display.notation.mathml import MATHML
from bayesdec_gui.display.notation.tree import Equation
from bayesdec_gui.util.remembering import remembered

ENLARGEMENT = 1.22
"""The size of mathematics over that of the text about it. Its font is small for its size."""
_WORDS_PIXELS = 100  # words are measured and drawn at this size, and then scaled
_WORDS_EM = _WORDS_PIXELS * ENLARGEMENT * 0.97
_LEAST_ASCENT, _LEAST_DESCENT, _GAP = 0.8, 0.25, 0.46  # ems


class TypesetEquation(NamedTuple):
    """Holds an equation that is broken to fit a width. `em` is its size in pixels, and `family` its words' font."""

    lines: Sequence[tuple[Line, float]]
    """Each line, with how many ems down its baseline is."""
    height: float
    """In pixels."""
    em: float
    family: str

    def paint(self, painter: QPainter, corner: QPointF, colour: QColor) -> None:
        """Draw the equation with its top left at `corner`."""
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(colour)
        painter.setFont(_words_font(self.family))
        outer = painter.transform()
        for line, baseline in self.lines:
            x, em = corner.x() + line.start * self.em, self.em * line.scale
            for run in line.runs:
                place = QTransform(em, 0, 0, em, x, round(corner.y() + baseline * self.em)) * outer
                outline, words = _drawing(run.text, self.family)
                painter.setTransform(place)
                painter.fillPath(outline, colour)
                for text, within in words:
                    painter.setTransform(within * place)
                    painter.drawText(QPointF(), text)
                x += run.width * em
        painter.restore()


def typeset(equations: Sequence[Equation], width: float, text_size: float, family: str) -> list[TypesetEquation]:
    """Typeset some equations, aligned on their equals signs, to go with text of this size. Lengths are in pixels."""
    em = text_size * ENLARGEMENT
    sides, room = [_measured(each, family) for each in equations], max(width / em, 2)
    column, result = equals_column(sides, room), []
    for each in sides:
        lines, y = [], 0.0
        for line in broken(each, column, room):
            boxes = [_typeset(run.text, family).box for run in line.runs]
            y += _GAP / 2 + max(_LEAST_ASCENT, *(box.ascent * line.scale for box in boxes))
            lines.append((line, y))
            y += _GAP / 2 + max(_LEAST_DESCENT, *(box.descent * line.scale for box in boxes))
        result.append(TypesetEquation(lines, y * em, em, family))
    return result


def _measured(equation: Equation, family: str) -> Sides:
    def measured(runs: Sequence[Run]) -> list[Run]:
        return [Run(text, level, _typeset(text, family).box.width) for text, level, _ in runs]

    return Sides(*map(measured, sides_of(equation, MATHML)))


def _words_font(family: str) -> QFont:
    font = QFont(family)
    font.setPixelSize(_WORDS_PIXELS)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


@remembered(1024)
def _words_width(family: str, text: str) -> float:
    return QFontMetricsF(_words_font(family)).horizontalAdvance(with_hats_in_place(text)) / _WORDS_EM


@remembered(16384)
def _typeset(mathml: str, family: str) -> Typeset:
    return Typeset(mathml, functools.partial(_words_width, family))


@remembered(1024)
def _drawing(mathml: str, family: str) -> tuple[QPainterPath, list[tuple[str, QTransform]]]:
    """Return a run's outline, one em high, and each of its words with the transform that puts it in place."""
    run, outline, words = _typeset(mathml, family), QPainterPath(), []
    outline.setFillRule(Qt.FillRule.WindingFill)
    for content, x, y, size in run.marks():
        if isinstance(content, str):
            words.append((with_hats_in_place(content), QTransform(size / _WORDS_EM, 0, 0, size / _WORDS_EM, x, y)))
        else:
            outline.addPath(QTransform(size, 0, 0, size, x, y).map(_outline(content)))
    for bar in run.bars:
        outline.addRect(*bar)
    return outline, words


@functools.lru_cache(maxsize=1024)
def _outline(glyph: Any) -> QPainterPath:
    """Return a glyph's outline, one em high, from the SVG path that ziafont gives."""
    path, size = QPainterPath(), 1000
    draw: dict[str, Any] = {"M": path.moveTo, "L": path.lineTo, "Q": path.quadTo, "C": path.cubicTo}
    element = glyph.svgpath(scale_factor=size / glyph.DFLT_SIZE_PT)
    parts = [] if element is None else element.iter("path")  # a space has none, and a tall bracket has several
    for command, numbers in re.findall("([MLQC])([^A-Z]*)", " ".join(each.get("d") for each in parts)):
        draw[command](*(float(each) / size for each in numbers.replace(",", " ").split()))
    return path
