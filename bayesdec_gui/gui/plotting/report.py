"""The report with its figures drawn, as HTML or as PDF."""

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
from bayesdec_gui.gui.plotting.printing import picture
from bayesdec_gui.gui.widgets.theme import LIGHT
from bayesdec_gui.io.report import Picture, report_html, report_pieces, report_title

_DPI = 96
_MARGIN = 20  # mm
_PIXELS_PER_MM = _DPI / 25.4
_FOOT = 30
_STYLE = """
h1, h2, h4, p { margin: 0; } h1 { font-size: 24px; }
.grid { border-collapse: collapse; } .grid td { border-bottom: 1px solid #e4e7eb; padding: 1px 8px; }
"""
_SPACE_ABOVE = {"<h2": 22, "<h4": 12}

Page = list[tuple[QRectF, QTextDocument | QImage]]


def report(analysis: Analysis, kind: str) -> bytes:
    if kind == "html":
        return report_html(analysis, LIGHT.name, lambda each: picture(analysis, each.figure, "svg", each.paper))
    output = QBuffer()
    output.open(QIODevice.OpenModeFlag.WriteOnly)
    device = QPdfWriter(output)
    device.setResolution(_DPI)
    device.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    device.setPageMargins(QMarginsF(*[_MARGIN] * 4), QPageLayout.Unit.Millimeter)
    device.setTitle(report_title(analysis.scenario))
    device.setCreator("BayesDec")
    _print(_pages(analysis, device), device)
    return bytes(output.data().data())


def _font() -> QFont:
    font = QApplication.font()
    font.setPixelSize(12)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def _text(markup: str, device: QPdfWriter) -> QTextDocument:
    text = QTextDocument()
    text.documentLayout().setPaintDevice(device)
    text.setDefaultFont(_font())
    text.setDefaultStyleSheet(_STYLE)
    text.setDocumentMargin(0)
    text.setHtml(markup)
    text.setTextWidth(device.width())
    return text


def _pages(analysis: Analysis, device: QPdfWriter) -> list[Page]:
    """Piece by piece, since Qt's own pagination parts a heading from its text. Whatever is too large is scaled down."""
    pages, headings, y = [Page()], Page(), 0.0
    width, height = device.width(), device.height() - _FOOT
    for piece in report_pieces(analysis, LIGHT.name):
        item: QTextDocument | QImage
        if isinstance(piece, Picture):
            room, y = (height - y - 12) / _PIXELS_PER_MM, y + 10
            paper = (
                replace(piece.paper, height=room) if 0.7 < room / piece.paper.height < 1 and room > 90 else piece.paper
            )
            item = QImage.fromData(picture(analysis, piece.figure, "png", paper))
            size = QSizeF(paper.width, paper.height) * _PIXELS_PER_MM
        else:
            item, y = _text(piece, device), y + _SPACE_ABOVE.get(piece[:3], 6) * bool(y)
            size = item.size()
        size *= min(width / size.width(), (height - 80) / max(size.height(), 1), 1.0)
        headings.append((QRectF(QPointF(0, y), size), item))
        y += size.height()
        if not (isinstance(piece, str) and piece.startswith("<h")):
            if y > height:
                lift = headings[0][0].top()
                pages.append([])
                headings, y = [(place.translated(0, -lift), each) for place, each in headings], y - lift
            pages[-1], headings = pages[-1] + headings, []
    return pages


def _print(pages: list[Page], device: QPdfWriter) -> None:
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
            painter.setFont(_font())
            painter.setPen(QColor(LIGHT.quiet))
            foot = QRectF(0, device.height() - 18, device.width(), 18)
            painter.drawText(foot, Qt.AlignmentFlag.AlignLeft, "Made with BayesDec")
            painter.drawText(foot, Qt.AlignmentFlag.AlignRight, f"{position} of {len(pages)}")
