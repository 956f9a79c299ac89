"""Renders the report, with its figures, as HTML or as PDF."""

from dataclasses import replace

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextDocument,
    QTransform,
)
from PySide6.QtWidgets import QApplication

from bayesdec_gui.core.analysis.analysis import Analysis
from bayesdec_gui.gui.plotting.printing import render_figure
from bayesdec_gui.gui.widgets.theme import LIGHT
from bayesdec_gui.io.paper import Paper
from bayesdec_gui.io.report import Picture, report_html, report_pieces, report_title

_DPI = 96
_MARGIN = 20  # mm
_PIXELS_PER_MM = _DPI / 25.4
_FOOTER_HEIGHT = 30  # pixels, as are the other lengths here unless they say mm
_HEADING_ROOM = 80  # left free by the tallest item, so that its headings fit on the same page
_LEAST_SQUEEZED_SHARE = 0.7  # of a figure's own height
_LEAST_SQUEEZED_HEIGHT = 90  # mm
_STYLE = """
h1, h2, h4, p { margin: 0; } h1 { font-size: 24px; }
.grid { border-collapse: collapse; } .grid td { border-bottom: 1px solid #e4e7eb; padding: 1px 8px; }
"""
_SPACE_ABOVE = {"<h2": 22, "<h4": 12}  # by how the HTML starts
_USUAL_SPACE_ABOVE = 6

Page = list[tuple[QRectF, QTextDocument | QImage]]
"""The items on one page, each with the rectangle that it fills."""


def report(analysis: Analysis, kind: str) -> bytes:
    """Return the content of the report's file. `kind` is "html" or "pdf"."""
    if kind == "html":
        return report_html(analysis, LIGHT.name, lambda each: render_figure(analysis, each.figure, "svg", each.paper))
    output = QBuffer()
    output.open(QIODevice.OpenModeFlag.WriteOnly)
    device = QPdfWriter(output)
    device.setResolution(_DPI)
    device.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    device.setPageMargins(QMarginsF(*[_MARGIN] * 4), QPageLayout.Unit.Millimeter)
    device.setTitle(report_title(analysis.scenario))
    device.setCreator("BayesDec")
    _paint_pages(_paginate(analysis, device), device)
    return bytes(output.data().data())


def _body_font() -> QFont:
    font = QApplication.font()
    font.setPixelSize(12)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def _text_document(markup: str, device: QPdfWriter) -> QTextDocument:
    """Lay out some HTML at the full width of the page."""
    text = QTextDocument()
    text.documentLayout().setPaintDevice(device)
    text.setDefaultFont(_body_font())
    text.setDefaultStyleSheet(_STYLE)
    text.setDocumentMargin(0)
    text.setHtml(markup)
    text.setTextWidth(device.width())
    return text


def _paginate(analysis: Analysis, device: QPdfWriter) -> list[Page]:
    """Place the report's text and figures on pages, scaling down any that is too large for a page.

    Qt's own pagination is not used, because it can part a heading from the text under it.
    """
    pages = [Page()]
    group = Page()  # headings and then one other item, which must share a page
    y = 0.0
    width, height = device.width(), device.height() - _FOOTER_HEIGHT
    for piece in report_pieces(analysis, LIGHT.name):
        item: QTextDocument | QImage
        if isinstance(piece, Picture):
            paper = _squeeze(piece.paper, room=(height - y - 12) / _PIXELS_PER_MM)
            item = QImage.fromData(render_figure(analysis, piece.figure, "png", paper))
            size = QSizeF(paper.width, paper.height) * _PIXELS_PER_MM
            y += 10
        else:
            item = _text_document(piece, device)
            size = item.size()
            if y > 0:
                y += _SPACE_ABOVE.get(piece[:3], _USUAL_SPACE_ABOVE)
        size *= min(width / size.width(), (height - _HEADING_ROOM) / max(size.height(), 1), 1.0)
        group.append((QRectF(QPointF(0, y), size), item))
        y += size.height()
        if isinstance(piece, str) and piece.startswith("<h"):
            continue
        if y > height:  # move the group to the top of a new page
            group_top = group[0][0].top()
            group = [(place.translated(0, -group_top), each) for place, each in group]
            y -= group_top
            pages.append([])
        pages[-1] += group
        group = []
    return pages


def _squeeze(paper: Paper, room: float) -> Paper:
    """Lower a figure's height to the `room` left on the page, in mm, if it is only a little too tall for it."""
    if _LEAST_SQUEEZED_SHARE < room / paper.height < 1 and room > _LEAST_SQUEEZED_HEIGHT:
        return replace(paper, height=room)
    return paper


def _paint_pages(pages: list[Page], device: QPdfWriter) -> None:
    """Paint each page's items, and a footer with the page number."""
    context = QAbstractTextDocumentLayout.PaintContext()
    context.palette = QPalette(QColor(LIGHT.paper))
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for position, page in enumerate(pages, start=1):
            if position > 1:
                device.newPage()
            for place, item in page:
                if isinstance(item, QImage):
                    painter.drawImage(place, item)
                else:
                    scale = place.width() / item.size().width()
                    painter.setTransform(QTransform(scale, 0, 0, scale, 0, place.top()))
                    item.documentLayout().draw(painter, context)
                    painter.resetTransform()
            painter.setFont(_body_font())
            painter.setPen(QColor(LIGHT.quiet))
            footer = QRectF(0, device.height() - 18, device.width(), 18)
            painter.drawText(footer, Qt.AlignmentFlag.AlignLeft, "Made with BayesDec")
            painter.drawText(footer, Qt.AlignmentFlag.AlignRight, f"{position} of {len(pages)}")
