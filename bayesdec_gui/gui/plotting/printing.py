"""A figure as PNG, SVG or PDF. It is laid out afresh, so the window's size and theme do not matter."""

import re
from collections.abc import Callable

from PySide6.QtCore import QBuffer, QCoreApplication, QEvent, QIODevice, QMarginsF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem

from bayesdec_gui.charts.catalogue import charts
from bayesdec_gui.charts.figure import Figure
from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.gui.plotting.stack import Stack
from bayesdec_gui.gui.widgets.theme import LIGHT
from bayesdec_gui.io.paper import Paper

_LAYOUT_DPI = 96
Draw = Callable[[QPaintDevice], None]


def picture(analysis: Analysis, figure: Figure, kind: str, paper: Paper) -> bytes:
    paper.check_fits(figure, kind)
    size = QSize(round(paper.width / 25.4 * _LAYOUT_DPI), round(paper.height / 25.4 * _LAYOUT_DPI))
    stack = Stack(printing=True)
    try:
        stack.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        stack.resize(size)
        stack.show()
        stack.display(list(charts(analysis, figure).values()), LIGHT)
        for _ in range(2):  # an axis learns its size only by being painted
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            stack.grab()
        output = QBuffer()
        output.open(QIODevice.OpenModeFlag.WriteOnly)
        _WRITERS[kind](output, paper, size, analysis.scenario.title, lambda device: _paint(stack, device))
        content = bytes(output.data().data())
        # A reader without this machine's font would otherwise fall back on a serif.
        return re.sub(rb'(?m)^(font-family="[^"]*)', rb"\1, sans-serif", content) if kind == "svg" else content
    finally:
        stack.hide()
        stack.deleteLater()


def copy_picture(analysis: Analysis, figure: Figure, paper: Paper) -> None:
    QGuiApplication.clipboard().setImage(QImage.fromData(picture(analysis, figure, "png", paper)))


def _paint(stack: Stack, device: QPaintDevice) -> None:
    """Item by item, each with its own clip: under scene.render(), Qt's SVG writer keeps the previous one."""
    page = QRectF(stack.rect())
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(device.width() / page.width(), device.height() / page.height())
        painter.fillRect(page, QColor(LIGHT.paper))
        for item in stack.scene().items(Qt.SortOrder.AscendingOrder):
            if item.isVisible() and not item.flags() & QGraphicsItem.GraphicsItemFlag.ItemHasNoContents:
                option = QStyleOptionGraphicsItem()
                option.exposedRect = item.boundingRect()
                painter.save()
                painter.setClipRect(item.mapRectToScene(item.clipPath().boundingRect()) if item.isClipped() else page)
                painter.setWorldTransform(item.sceneTransform(), combine=True)
                item.paint(painter, option, None)
                painter.restore()


def _screen_dpi() -> int:
    """An axis replays a recording scaled by the device's dpi over this one, so devices must match it."""
    return QImage(1, 1, QImage.Format.Format_RGB32).logicalDpiX()


def _png(output: QBuffer, paper: Paper, size: QSize, title: str, draw: Draw) -> None:
    image = QImage(*paper.pixels, QImage.Format.Format_RGB32)
    image.fill(QColor(LIGHT.paper))
    draw(image)
    image.setDotsPerMeterX(round(paper.dpi / 0.0254))  # after painting, or the axes would grow
    image.setDotsPerMeterY(round(paper.dpi / 0.0254))
    image.save(output, "PNG")  # type: ignore[call-overload]


def _svg(output: QBuffer, paper: Paper, size: QSize, title: str, draw: Draw) -> None:
    device = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # Tiny 1.2 cannot clip
    device.setOutputDevice(output)
    device.setResolution(_screen_dpi())
    device.setSize(size * (_screen_dpi() / _LAYOUT_DPI))
    device.setViewBox(QRectF(0, 0, device.width(), device.height()))
    device.setTitle(title)
    device.setDescription("Made with BayesDec")
    draw(device)


def _pdf(output: QBuffer, paper: Paper, size: QSize, title: str, draw: Draw) -> None:
    device = QPdfWriter(output)
    device.setResolution(_screen_dpi())
    sheet = QSizeF(paper.width, paper.height)
    device.setPageSize(QPageSize(sheet, QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch))
    device.setPageMargins(QMarginsF())
    device.setTitle(title)
    device.setCreator("BayesDec")
    draw(device)


_WRITERS = {"png": _png, "svg": _svg, "pdf": _pdf}
