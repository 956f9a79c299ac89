"""Renders a figure as PNG, TIFF, SVG or PDF. It is laid out afresh, so the window's size and theme do not matter."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from PySide6.QtCore import QBuffer, QCoreApplication, QEvent, QIODevice, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QImage, QImageWriter, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem
from shiboken6 import delete

from bayesdec_gui.analysis.analysis import Analysis
from bayesdec_gui.catalogue.plots import styled_charts
from bayesdec_gui.display.charts.figure import Figure
from bayesdec_gui.files.formats import BITMAPS
from bayesdec_gui.files.paper import MM_PER_INCH, SIDE, Paper
from bayesdec_gui.gui.plotting.stack import Stack
from bayesdec_gui.gui.widgets.theme import GREYSCALE, LIGHT
from bayesdec_gui.util.checks import ScenarioError
from bayesdec_gui.util.loading import collection_paused
from bayesdec_gui.util.progress import Progress

_LZW = 1  # the lossless compression of TIFF that journals ask for
_LAYOUT_DPI = 96
_LEAST_CURVE_HEIGHT = 55  # pixels, on a web page
_METRES_PER_INCH = 0.0254
Draw = Callable[[QPaintDevice], None]
"""Paints the figure so that it fills the given device."""


@contextmanager
def printing_stack(figure: Figure, paper: Paper) -> Iterator[Stack]:
    """Yield a hidden stack in the shape of the paper. It is laid out smaller for larger text, and painted enlarged."""
    pixels_per_mm = _LAYOUT_DPI / MM_PER_INCH / figure.style.magnification
    stack = Stack(printing=True)
    try:
        stack.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        stack.resize(round(paper.width * pixels_per_mm), round(paper.height * pixels_per_mm))
        stack.show()
        yield stack
    finally:
        stack.hide()
        delete(stack)  # at once, since a script may never run an event loop


def lay_out(stack: Stack, analysis: Analysis, figure: Figure) -> None:
    """Put a figure's charts into a hidden stack, ready to be painted."""
    stack.display(styled_charts(analysis, figure), GREYSCALE if figure.style.greyscale else LIGHT)
    for _ in range(2):  # an axis learns its size only by being painted
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        stack.grab()


def render_figure(analysis: Analysis, figure: Figure, kind: str, paper: Paper) -> bytes:
    """Draw a figure at the size of `paper`, and return the content of a file with the extension `kind`.

    Raises ScenarioError if the paper is too small for the plots, or if a bitmap would have too many pixels.
    """
    paper.check_fits(figure, kind)
    with printing_stack(figure, paper) as stack:
        lay_out(stack, analysis, figure)
        return file_content(stack, kind, paper, analysis.scenario.title)


def page_figure(analysis: Analysis, figure: Figure, paper: Paper) -> bytes:
    """Draw a figure as SVG for a web page, where it may be taller than the `paper`."""
    with printing_stack(figure, paper) as stack:
        return file_content(stack, "svg", _laid_out_for_page(stack, analysis, figure, paper), analysis.scenario.title)


def _laid_out_for_page(stack: Stack, analysis: Analysis, figure: Figure, paper: Paper) -> Paper:
    """Lay a figure out, and return its paper, made taller if long legends would leave the curves no room."""
    lay_out(stack, analysis, figure)
    if (height := stack.height_needed(_LEAST_CURVE_HEIGHT)) <= stack.height():
        return paper
    paper = replace(paper, height=min(paper.height * height / stack.height(), SIDE.high))
    stack.resize(stack.width(), round(stack.width() * paper.height / paper.width))
    lay_out(stack, analysis, figure)
    return paper


def file_content(stack: Stack, kind: str, paper: Paper, title: str) -> bytes:
    """Paint a stack that is laid out, and return the content of a file with the extension `kind`."""

    def draw(device: QPaintDevice) -> None:
        with QPainter(device) as painter:
            paint_stack(stack, painter, QRectF(0, 0, device.width(), device.height()))

    output = QBuffer()
    output.open(QIODevice.OpenModeFlag.WriteOnly)
    if kind in BITMAPS:
        _write_bitmap(output, paper, kind, draw)
    else:
        {"svg": _write_svg, "pdf": _write_pdf}[kind](output, paper, title, draw)
    content = bytes(output.data().data())
    if kind == "svg":  # a viewer without this machine's font would otherwise fall back on a serif
        return re.sub(rb'(font-family="[^"]*)', rb"\1, sans-serif", content)
    return content


def copy_figure_to_clipboard(analysis: Analysis, figure: Figure, paper: Paper) -> None:
    """Put a figure on the clipboard as an image."""
    QGuiApplication.clipboard().setImage(QImage.fromData(render_figure(analysis, figure, "png", paper)))


def paint_stack(stack: Stack, painter: QPainter, place: QRectF) -> None:
    """Paint the stack so that it fills a rectangle.

    Each item is painted with its own clip. Under `scene.render()`, Qt's SVG writer would keep the previous item's.
    """
    page = QRectF(stack.rect())
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.translate(place.topLeft())
    painter.scale(place.width() / page.width(), place.height() / page.height())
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
    painter.restore()


def screen_dpi() -> int:
    """Return the screen's logical resolution, which an SVG or PDF device must be given too.

    pyqtgraph draws an axis by replaying a QPicture, which Qt scales by the device's dpi over the screen's.
    """
    return QImage(1, 1, QImage.Format.Format_RGB32).logicalDpiX()


def _write_bitmap(output: QBuffer, paper: Paper, kind: str, draw: Draw) -> None:
    image = QImage(*paper.pixels, QImage.Format.Format_RGB32)
    image.fill(QColor(LIGHT.paper))
    draw(image)
    image.setDotsPerMeterX(round(paper.dpi / _METRES_PER_INCH))  # after painting, or the axes would grow
    image.setDotsPerMeterY(round(paper.dpi / _METRES_PER_INCH))
    writer = QImageWriter(output, kind.encode())
    if kind != "png":
        writer.setCompression(_LZW)
    if not writer.write(image):
        raise ScenarioError(f"Qt cannot write this image: {writer.errorString()}")


def _write_svg(output: QBuffer, paper: Paper, title: str, draw: Draw) -> None:
    device = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # Tiny 1.2 cannot clip
    device.setOutputDevice(output)
    device.setResolution(screen_dpi())
    device.setSize((QSizeF(paper.width, paper.height) * (screen_dpi() / MM_PER_INCH)).toSize())
    device.setViewBox(QRectF(0, 0, device.width(), device.height()))
    device.setTitle(title)
    device.setDescription("Made with BayesDec")
    draw(device)


def _write_pdf(output: QBuffer, paper: Paper, title: str, draw: Draw) -> None:
    device = QPdfWriter(output)
    device.setResolution(screen_dpi())
    page_size = QSizeF(paper.width, paper.height)
    device.setPageSize(QPageSize(page_size, QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch))
    device.setPageMargins(QMarginsF())
    device.setTitle(title)
    device.setCreator("BayesDec")
    draw(device)


def handout(analysis: Analysis, vary: Sequence[str], figure: Figure | None, progress: Progress) -> bytes:
    """Return the content of a handout's page. One hidden stack draws all of its frames."""
    with collection_paused():
        from bayesdec_gui.files.handout.page import handout_page
        from bayesdec_gui.gui.plotting.svg_series import SvgSeries

    with ExitStack() as held:
        kept: list[SvgSeries] = []

        def svg(variants: Sequence[Analysis], shown: Figure, paper: Paper) -> list[list[str]]:
            if variants and not kept:
                stack = held.enter_context(printing_stack(shown, paper))
                _laid_out_for_page(stack, variants[0], shown, paper)
                kept.append(SvgSeries(stack, screen_dpi()))
            return kept[0].pictures([styled_charts(each, shown) for each in variants]) if variants else []

        return handout_page(analysis, vary, svg, figure, progress)
