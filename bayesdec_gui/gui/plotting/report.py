"""Renders the report, with its figures, as HTML or as PDF, and any other document as PDF."""

import html
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextDocument,
    QTransform,
)
from PySide6.QtWidgets import QApplication

from bayesdec_gui.catalogue.report_contents import Contents
from bayesdec_gui.display.document import Equations, as_html
from bayesdec_gui.files.pages import Piece, paper_colour
from bayesdec_gui.files.paper import Paper
from bayesdec_gui.files.report import Picture, Report, pieces_of, report_html, report_of
from bayesdec_gui.gui.plotting.pdf_links import address_of, with_page_links
from bayesdec_gui.gui.plotting.printing import (
    lay_out,
    page_figure,
    paint_stack,
    printing_stack,
    screen_dpi,
)
from bayesdec_gui.gui.widgets.theme import LIGHT
from bayesdec_gui.gui.widgets.working import Working

_DPI = 96
_MARGIN = 20  # mm
_PIXELS_PER_MM = _DPI / 25.4
_WIDTH, _HEIGHT = ((side - 2 * _MARGIN) * _PIXELS_PER_MM for side in (210, 297))
_FOOTER_HEIGHT = 30  # pixels, as are the other lengths here unless they say mm
_HEADING_ROOM = 80  # left free by the tallest item, so that its headings fit on the same page
_LEAST_SQUEEZED_SHARE = 0.7  # of a figure's own height
_LEAST_SQUEEZED_HEIGHT = 90  # mm
_STYLE = """
h1, h2, h4, p { margin: 0; } div p, div table { margin-top: 4px; } h1 { font-size: 24px; }
a { color: #0b5cad; text-decoration: none; }
.grid { border-collapse: collapse; } .grid td { border-bottom: 1px solid #e4e7eb; padding: 1px 8px; }
"""
_SPACE_ABOVE = {"<h2": 22, "<h4": 12, "<di": 18}  # by how the HTML starts
_USUAL_SPACE_ABOVE = 6


class _Text(NamedTuple):
    """Holds a stretch of a laid-out text, from `top` to `bottom`, and the working that is painted over it."""

    document: QTextDocument
    working: Working
    top: float
    bottom: float
    opens_a_section: bool = False


Page = list[tuple[QRectF, _Text | Picture]]
"""The items on one page, each with the rectangle that it fills."""


def report(contents: Contents, kind: str) -> bytes:
    """Return the content of the report's file. `kind` is "html" or "pdf"."""
    found = report_of(contents)
    if kind == "html":
        return report_html(found, page_figure)
    return with_page_links(_pdf(found.title, partial(_report_pages, found)))


def pdf_document(title: str, pieces: Sequence[Piece]) -> bytes:
    """Return an A4 document of pieces of text."""
    return _pdf(title, partial(_paginate, pieces))


def _pdf(title: str, pages_on: Callable[[QPdfWriter], list[Page]]) -> bytes:
    output = QBuffer()
    output.open(QIODevice.OpenModeFlag.WriteOnly)
    device = QPdfWriter(output)
    device.setResolution(screen_dpi())
    device.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    device.setPageMargins(QMarginsF(*[_MARGIN] * 4), QPageLayout.Unit.Millimeter)
    device.setTitle(title)
    device.setCreator("BayesDec")
    _paint_pages(pages_on(device), device)
    return bytes(output.data().data())


def _report_pages(found: Report, device: QPdfWriter) -> list[Page]:
    """Lay out the summary and the contents, and from a new page the sections. A lesson's follow on at once."""
    opening = [f"<h1>{html.escape(found.title)}</h1>", *pieces_of([*found.notes, *found.alarms])]
    for title, blocks in found.summary.items():
        opening += [f"<h2>{html.escape(title)}</h2>", *pieces_of(blocks)]
    body: list[Piece | Picture] = []
    for section in found.sections:
        body += [f"<h2>{html.escape(section.title)}</h2>", *pieces_of(section.parts)]
    if not (found.summary and body):
        return _paginate([*opening, *body, *pieces_of(found.left_out)], device)
    pages = _paginate(body, device)
    starts = [i for i, page in enumerate(pages) for _, item in page if isinstance(item, _Text) and item.opens_a_section]

    def front(first_page: int) -> list[Page]:
        contents = _contents_html([each.title for each in found.sections], [first_page + i for i in starts])
        return _paginate([*opening, "<h2>Contents</h2>", contents, *pieces_of(found.left_out)], device)

    return [*front(len(front(1)) + 1), *pages]


def _contents_html(titles: Sequence[str], pages: Sequence[int]) -> str:
    """Return the sections in two columns, each as a link with its page's number."""
    cells = [
        f'<td width="43%"><a href="{address_of(page)}">{html.escape(title)}</a></td>'
        f'<td width="7%" align="right" style="padding-right:16px">{page}</td>'
        for title, page in zip(titles, pages, strict=True)
    ]
    half = -(-len(cells) // 2)
    rows = (f"<tr>{''.join(cells[i::half])}</tr>" for i in range(half))
    return f'<table width="100%">{"".join(rows)}</table>'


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
    text.setTextWidth(_WIDTH)
    return text


def _items(pieces: Sequence[Piece | Picture], device: QPdfWriter) -> Iterator[tuple[_Text | Picture, float, bool]]:
    """Yield all that stays on one page, each with the space above it and whether it must stay with the next."""
    for piece in pieces:
        working = Working()
        if isinstance(piece, Picture):
            yield piece, 10, False
        elif isinstance(piece, str):
            text = _text_document(piece, device)
            leads = piece.startswith(("<h", "<p><strong>(")) or piece.endswith(":</p>")  # or a numbered question
            whole = _Text(text, working, 0, text.size().height(), piece.startswith("<h2"))
            yield whole, _SPACE_ABOVE.get(piece[:3], _USUAL_SPACE_ABOVE), leads
        else:
            markup = as_html(piece, paper_colour, paper=True, equations=working.markup)
            is_working = len(piece) == 1 and isinstance(piece[0], Equations)
            text = _text_document(markup if is_working else f"<div>{markup}</div>", device)
            working.fit(text, _WIDTH)
            bottom = text.size().height()
            tops = [0, *(each.top for each in working.shown[1:] if is_working)]
            for top, end in itertools.pairwise([*tops, bottom]):
                space = 0 if top else _USUAL_SPACE_ABOVE if is_working else _SPACE_ABOVE["<di"]
                yield _Text(text, working, top, end), space, False


def _paginate(pieces: Sequence[Piece | Picture], device: QPdfWriter) -> list[Page]:
    """Place text and figures on pages, scaling down any that is too large for a page.

    Qt's own pagination is not used, because it can part a heading from the text under it.
    """
    pages = [Page()]
    group = Page()  # headings and then one other item, which must share a page
    y = 0.0
    width, height = _WIDTH, _HEIGHT - _FOOTER_HEIGHT
    for item, space_above, leads in _items(pieces, device):
        if isinstance(item, Picture):
            paper = _squeeze(item.paper, room=(height - y - 12) / _PIXELS_PER_MM)
            item = item._replace(paper=paper)
            size = QSizeF(paper.width, paper.height) * _PIXELS_PER_MM
            y += space_above
        else:
            size = QSizeF(item.document.size().width(), item.bottom - item.top)
            if y > 0:
                y += space_above
        size *= min(width / size.width(), (height - _HEADING_ROOM) / max(size.height(), 1), 1.0)
        group.append((QRectF(QPointF(0, y), size), item))
        y += size.height()
        if leads:
            continue
        if y > height:  # move the group to the top of a new page
            group_top = group[0][0].top()
            group = [(place.translated(0, -group_top), each) for place, each in group]
            y -= group_top
            pages.append([])
        pages[-1] += group
        group = []
    pages[-1] += group
    return pages


def _squeeze(paper: Paper, room: float) -> Paper:
    """Lower a figure's height to the `room` left on the page, in mm, if it is only a little too tall for it."""
    if _LEAST_SQUEEZED_SHARE < room / paper.height < 1 and room > _LEAST_SQUEEZED_HEIGHT:
        return replace(paper, height=room)
    return paper


def _paint_text(text: _Text, painter: QPainter, place: QRectF) -> None:
    context = QAbstractTextDocumentLayout.PaintContext()
    context.palette = QPalette(QColor(LIGHT.paper))
    width = text.document.size().width()
    context.clip = QRectF(0, text.top + 0.5, width, text.bottom - text.top - 1.5)
    scale = place.width() / width
    painter.save()
    painter.setTransform(QTransform(scale, 0, 0, scale, 0, place.top() - scale * text.top), combine=True)
    text.document.documentLayout().draw(painter, context)
    text.working.paint(painter, context.clip, context.palette.text().color())
    painter.restore()


def _paint_pages(pages: list[Page], device: QPdfWriter) -> None:
    """Paint each page's items, and a footer with the page number."""
    with QPainter(device) as painter:
        painter.scale(device.resolution() / _DPI, device.resolution() / _DPI)
        for position, page in enumerate(pages, start=1):
            if position > 1:
                device.newPage()
            for place, item in page:
                if isinstance(item, Picture):
                    with printing_stack(item.figure, item.paper) as stack:
                        lay_out(stack, item.analysis, item.figure)
                        paint_stack(stack, painter, place)
                else:
                    _paint_text(item, painter, place)
            painter.setFont(_body_font())
            painter.setPen(QColor(LIGHT.quiet))
            footer = QRectF(0, _HEIGHT - 18, _WIDTH, 18)
            painter.drawText(footer, Qt.AlignmentFlag.AlignLeft, "Made with BayesDec")
            painter.drawText(footer, Qt.AlignmentFlag.AlignRight, f"{position} of {len(pages)}")
