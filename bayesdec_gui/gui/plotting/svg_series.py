"""Writes many pictures of one stack as SVG, and paints again only the parts that look different."""

from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QCoreApplication, QEvent, QIODevice, Qt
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
_QT_DEFAULTS = (
    'fill="none" stroke="black" stroke-width="1" fill-rule="evenodd" stroke-linecap="square" stroke-linejoin="bevel"'
)


class _Part(NamedTuple):
    """Holds one painted item: Qt's SVG, and the markup that opens and closes its clip, if it has one."""

    content: bytes
    opening: str = ""
    closing: str = ""


class SvgSeries:
    """Paints one set of charts after another on a hidden stack that is laid out. `dpi` is that of the screen."""

    def __init__(self, stack: Stack, dpi: int) -> None:
        self._stack, self._dpi = stack, dpi
        self._painted: dict[Hashable, _Part] = {}
        self._pieces = lru_cache(256)(svg_pieces)

    def pictures(self, chart_sets: Sequence[Sequence[Chart]]) -> list[list[str]]:
        """Return a picture of each set of charts, as the pieces of an SVG element."""
        width, height = self._stack.width(), self._stack.height()
        start = (
            f'<svg width="{width}" height="{height}" viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg">'
            f'<rect width="{width}" height="{height}" fill="{LIGHT.paper}"/><g {_QT_DEFAULTS}>'
        )
        pictures = []
        for parts in [list(self._parts(charts)) for charts in chart_sets]:
            pictures.append(pieces := [start])
            for content, opening, closing in parts:
                pieces += filter(None, (opening, *self._pieces(content), closing))
            pieces.append("</g></svg>")
        return pictures

    def _parts(self, charts: Sequence[Chart]) -> Iterator[_Part]:
        self._stack.display(charts, LIGHT)  # the axes know their sizes, so it is painted only once
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        for number, item in enumerate(self._stack.scene().items(Qt.SortOrder.AscendingOrder)):
            if isinstance(item, _HOLDERS) or not item.isVisible():
                continue
            owner = item if isinstance(item, _STEADY) else item.parentItem()  # an axis owns its title
            if isinstance(owner, _STEADY):
                key = number, owner.appearance, owner.geometry().getRect(), owner.scenePos().toTuple()
                if key not in self._painted:
                    self._painted[key] = self._paint(item, number)
                yield self._painted[key]
            else:
                yield self._paint(item, number)

    def _paint(self, item: QGraphicsItem, number: int) -> _Part:
        output, device, option = QBuffer(), QSvgGenerator(), QStyleOptionGraphicsItem()
        output.open(QIODevice.OpenModeFlag.WriteOnly)
        device.setOutputDevice(output)
        device.setResolution(self._dpi)
        device.setSize(self._stack.size())
        option.exposedRect = item.boundingRect()
        with QPainter(device) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setWorldTransform(item.sceneTransform())
            item.paint(painter, option, None)
        content = bytes(output.data().data())
        if not item.isClipped():
            return _Part(content)
        # Qt would state the clip again for every shape.
        clip = item.mapRectToScene(item.clipPath().boundingRect())
        rect = f'<rect x="{clip.x():g}" y="{clip.y():g}" width="{clip.width():g}" height="{clip.height():g}"/>'
        return _Part(
            content, f'<clipPath id="clip{number}">{rect}</clipPath><g clip-path="url(#clip{number})">', "</g>"
        )
