"""Writes many pictures of one stack as SVG, and paints again only the parts that look different."""

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QCoreApplication, QEvent, QIODevice, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem

from bayesdec_gui.display.charts.marks import Chart
from bayesdec_gui.files.handout.frames import svg_pieces
from bayesdec_gui.gui.plotting.axis import Axis
from bayesdec_gui.gui.plotting.legend import TextBlock
from bayesdec_gui.gui.plotting.pane import Plot
from bayesdec_gui.gui.plotting.stack import Stack
from bayesdec_gui.gui.widgets.theme import LIGHT

_HOLDERS = Plot, pg.ViewBox  # which paint nothing themselves
_STEADY = Axis, TextBlock  # which often look as they did before
_END_RECT = QRectF(-54321, -54321, 1, 1)  # marks where an item ends in the document, far from any true shape
_END = re.compile(rb'<rect x="-54321" y="-54321"[^>]*>')
_QT_DEFAULTS = (
    'fill="none" stroke="black" stroke-width="1" fill-rule="evenodd" stroke-linecap="square" stroke-linejoin="bevel"'
)


class _Part(NamedTuple):
    """Holds one painted item: the markup that opens its clip, if it has one, and its pieces once they are written."""

    clip: str
    pieces: list[str]


class SvgSeries:
    """Paints one set of charts after another on a hidden stack that is laid out. `dpi` is that of the screen."""

    def __init__(self, stack: Stack, dpi: int) -> None:
        self._stack, self._dpi = stack, dpi
        self._steady: dict[Hashable, _Part] = {}
        self._unwritten: list[_Part] = []

    def pictures(self, chart_sets: Sequence[Sequence[Chart]]) -> list[list[str]]:
        """Return a picture of each set of charts, as the pieces of an SVG element."""
        # Starting a document takes as long as painting a small item, so one holds them all.
        output, device = QBuffer(), QSvgGenerator()
        output.open(QIODevice.OpenModeFlag.WriteOnly)
        device.setOutputDevice(output)
        device.setResolution(self._dpi)
        device.setSize(self._stack.size())
        with QPainter(device) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painted = [list(self._parts(painter, charts)) for charts in chart_sets]
        for part, content in zip(self._unwritten, _END.split(bytes(output.data().data()))[:-1], strict=True):
            pieces = svg_pieces(content)
            part.pieces.extend([part.clip, *pieces, "</g>"] if part.clip else pieces)
        self._unwritten.clear()
        width, height = self._stack.width(), self._stack.height()
        start = (
            f'<svg width="{width}" height="{height}" viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">'
            f'<rect width="{width}" height="{height}" fill="{LIGHT.paper}"/><g {_QT_DEFAULTS}>'
        )
        return [[start, *chain.from_iterable(each.pieces for each in parts), "</g></svg>"] for parts in painted]

    def _parts(self, painter: QPainter, charts: Sequence[Chart]) -> Iterator[_Part]:
        self._stack.display(charts, LIGHT)  # the axes know their sizes, so it is painted only once
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        for number, item in enumerate(self._stack.scene().items(Qt.SortOrder.AscendingOrder)):
            if isinstance(item, _HOLDERS) or not item.isVisible():
                continue
            owner = item if isinstance(item, _STEADY) else item.parentItem()  # an axis owns its title
            if isinstance(owner, _STEADY):
                key = number, owner.appearance, owner.geometry().getRect(), owner.scenePos().toTuple()
                if (part := self._steady.get(key)) is None:
                    part = self._steady[key] = self._paint(painter, item, number)
                yield part
            else:
                yield self._paint(painter, item, number)

    def _paint(self, painter: QPainter, item: QGraphicsItem, number: int) -> _Part:
        option = QStyleOptionGraphicsItem()
        option.exposedRect = item.boundingRect()
        painter.save()
        painter.setWorldTransform(item.sceneTransform())
        item.paint(painter, option, None)
        painter.restore()
        painter.drawRect(_END_RECT)
        clip = ""
        if item.isClipped():  # Qt would state the clip again for every shape
            box = item.mapRectToScene(item.clipPath().boundingRect())
            rect = f'<rect x="{box.x():g}" y="{box.y():g}" width="{box.width():g}" height="{box.height():g}"/>'
            clip = f'<defs><clipPath id="clip{number}">{rect}</clipPath></defs><g clip-path="url(#clip{number})">'
        self._unwritten.append(part := _Part(clip, []))
        return part
