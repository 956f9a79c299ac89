"""Renders a figure as PNG, SVG or PDF. It is laid out afresh, so the window's size and theme do not matter."""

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
_MM_PER_INCH = 25.4
_METRES_PER_INCH = 0.0254
Draw = Callable[[QPaintDevice], None]
"""Paints the figure so that it fills the given device."""


def render_figure(analysis: Analysis, figure: Figure, kind: str, paper: Paper) -> bytes:
    """Draw a figure at the size of `paper`, and return the file's content. `kind` is "png", "svg" or "pdf".

    Raises ScenarioError if the paper is too short for the plots, or if a PNG would have too many pixels.
    """
    paper.check_fits(figure, kind)
    size = QSize(round(paper.width / _MM_PER_INCH * _LAYOUT_DPI), round(paper.height / _MM_PER_INCH * _LAYOUT_DPI))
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
        if kind == "svg":  # a viewer without this machine's font would otherwise fall back on a serif
            return re.sub(rb'(?m)^(font-family="[^"]*)', rb"\1, sans-serif", content)
        return content
    finally:
        stack.hide()
        stack.deleteLater()


def copy_figure_to_clipboard(analysis: Analysis, figure: Figure, paper: Paper) -> None:
    """Put a figure on the clipboard as an image."""
    QGuiApplication.clipboard().setImage(QImage.fromData(render_figure(analysis, figure, "png", paper)))


def _paint(stack: Stack, device: QPaintDevice) -> None:
    """Paint the stack so that it fills the device.

    Each item is painted with its own clip. Under `scene.render()`, Qt's SVG writer would keep the previous item's.
    """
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
    """Return the screen's logical resolution, which an SVG or PDF device must be given too.

    pyqtgraph draws an axis by replaying a QPicture, which Qt scales by the device's dpi over the screen's.
    """
    return QImage(1, 1, QImage.Format.Format_RGB32).logicalDpiX()


def _write_png(output: QBuffer, paper: Paper, size: QSize, title: str, draw: Draw) -> None:
    image = QImage(*paper.pixels, QImage.Format.Format_RGB32)
    image.fill(QColor(LIGHT.paper))
    draw(image)
    image.setDotsPerMeterX(round(paper.dpi / _METRES_PER_INCH))  # after painting, or the axes would grow
    image.setDotsPerMeterY(round(paper.dpi / _METRES_PER_INCH))
    image.save(output, "PNG")  # type: ignore[call-overload]


def _write_svg(output: QBuffer, paper: Paper, size: QSize, title: str, draw: Draw) -> None:
    device = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # Tiny 1.2 cannot clip
    device.setOutputDevice(output)
    device.setResolution(_screen_dpi())
    device.setSize(size * (_screen_dpi() / _LAYOUT_DPI))
    device.setViewBox(QRectF(0, 0, device.width(), device.height()))
    device.setTitle(title)
    device.setDescription("Made with BayesDec")
    draw(device)


def _write_pdf(output: QBuffer, paper: Paper, size: QSize, title: str, draw: Draw) -> None:
    device = QPdfWriter(output)
    device.setResolution(_screen_dpi())
    page_size = QSizeF(paper.width, paper.height)
    device.setPageSize(QPageSize(page_size, QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch))
    device.setPageMargins(QMarginsF())
    device.setTitle(title)
    device.setCreator("BayesDec")
    draw(device)


_WRITERS = {"png": _write_png, "svg": _write_svg, "pdf": _write_pdf}
