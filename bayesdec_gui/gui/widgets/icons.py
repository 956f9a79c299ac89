"""Draws the line icons of `resources/icons.svg` in a theme's colours."""

import functools

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer  # pyqtgraph has loaded it already

from bayesdec_gui.files.examples import resource
from bayesdec_gui.gui.widgets.theme import Theme

SIDE = 16
"""The side of the square in which the icons are drawn. At this many pixels, their lines lie on whole ones."""


@functools.cache
def _renderer(colour: str) -> QSvgRenderer:
    return QSvgRenderer(resource("icons.svg").read_bytes().replace(b"currentColor", colour.encode()))


def icon_picture(name: str, colour: str, size: QSize, pixel_ratio: float) -> QPixmap:
    """Return an icon in a colour, at the left of `size` and as tall, with `pixel_ratio` dots to the pixel."""
    picture, renderer = QPixmap(size * pixel_ratio), _renderer(colour)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.scale(picture.height() / SIDE, picture.height() / SIDE)
        renderer.render(painter, name, renderer.boundsOnElement(name))
    picture.setDevicePixelRatio(pixel_ratio)
    return picture


def icon(name: str, theme: Theme, size: QSize) -> QIcon:
    """Return an icon with its disabled form, drawn sharp for each of the screens."""
    ratios = frozenset(screen.devicePixelRatio() for screen in QGuiApplication.screens())
    return _icon(name, theme, size.width(), size.height(), ratios)


@functools.cache  # Qt keeps a copy of each new picture that it paints, however like the last
def _icon(name: str, theme: Theme, width: int, height: int, ratios: frozenset[float]) -> QIcon:
    result, size = QIcon(), QSize(width, height)
    for ratio in ratios:
        for mode, colour in ((QIcon.Mode.Normal, theme.text), (QIcon.Mode.Disabled, theme.faint)):
            result.addPixmap(icon_picture(name, colour, size, ratio), mode)
    return result
