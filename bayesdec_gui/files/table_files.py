"""Exports one table for a paper, as a Word document, an Excel workbook or CSV."""

import io
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from bayesdec_gui.display.document import Grid
from bayesdec_gui.display.paper_tables import cells_of, one_line, plain_rows
from bayesdec_gui.util.encoding import csv_bytes

if TYPE_CHECKING:
    from docx.table import _Cell

AUTHOR = "BayesDec"
"""Who last changed the file, until someone edits it."""
_WIDEST_COLUMN = 60  # characters
_MOST_UPRIGHT_CHARACTERS = 110  # a table with longer lines goes on a page that lies on its side
_PAGE_MM, _MARGIN_MM = (210, 297), 20


def table_content(grid: Grid, kind: str) -> bytes:
    """Return the content of a file with the extension `kind`. A CSV file has no caption or footnote."""
    if kind == "csv":
        return csv_bytes(plain_rows(grid))
    return _document(grid) if kind == "docx" else _workbook(grid)


def _column_widths(grid: Grid) -> list[int]:
    """Return the characters that each column needs, with some to spare."""
    columns = zip(*cells_of(grid), strict=True)
    return [min(max(len(cell.text) for cell in column), _WIDEST_COLUMN) + 3 for column in columns]


def _workbook(grid: Grid) -> bytes:
    import xlsxwriter  # only an export needs it

    content, rows, widths = io.BytesIO(), list(cells_of(grid)), _column_widths(grid)
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"title": grid.caption, "author": AUTHOR})
        sheet = book.add_worksheet(grid.name.capitalize())
        for r, row in enumerate(rows):
            is_header = r == 0 and bool(grid.header)
            look = {"bold": is_header, "top": int(r == 0), "bottom": int(is_header or r == len(rows) - 1)}
            for c, cell in enumerate(row):
                style = look | {"align": "left" if c < grid.text_columns else "center"}
                if cell.number is None:  # the text format keeps it text even when the cell is edited
                    sheet.write_string(r, c, cell.text, book.add_format(style | {"num_format": "@"}))
                else:
                    sheet.write_number(r, c, cell.number, book.add_format(style))
        for c, width in enumerate(widths):
            sheet.set_column(c, c, width)
        # Below the table, so that a program that reads the sheet finds the header in the first row.
        for r, text in enumerate(filter(None, (grid.caption, grid.note)), start=len(rows) + 1):
            sheet.write_string(r, 0, one_line(text))
    return content.getvalue()


def _document(grid: Grid) -> bytes:
    """Return a Word document with the caption, the table between a journal's three rules, and the footnote."""
    import docx  # only an export needs it
    from docx.enum.section import WD_ORIENT
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import OxmlElement
    from docx.shared import Mm, Pt

    document, rows, widths = docx.Document(), list(cells_of(grid)), _column_widths(grid)
    about = document.core_properties
    about.title, about.comments = one_line(grid.caption)[:255], ""
    about.author = about.last_modified_by = AUTHOR
    about.created = about.modified = datetime.now(UTC)
    page, is_wide = document.sections[0], sum(widths) > _MOST_UPRIGHT_CHARACTERS
    across, down = _PAGE_MM[::-1] if is_wide else _PAGE_MM
    page.orientation = WD_ORIENT.LANDSCAPE if is_wide else WD_ORIENT.PORTRAIT
    page.page_width, page.page_height = Mm(across), Mm(down)
    page.left_margin = page.right_margin = Mm(_MARGIN_MM)
    normal = document.styles["Normal"]
    normal.font.name, normal.font.size = "Times New Roman", Pt(10)
    normal.paragraph_format.space_before = normal.paragraph_format.space_after = Pt(2)
    normal.paragraph_format.line_spacing = 1

    caption = document.add_paragraph()
    caption.add_run("Table. ").bold = True
    caption.add_run(one_line(grid.caption))
    caption.paragraph_format.keep_with_next, caption.paragraph_format.space_after = True, Pt(6)
    table = document.add_table(0, len(widths))
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Mm((across - 2 * _MARGIN_MM) * width / sum(widths))
    for r, row in enumerate(rows):
        is_header, added = r == 0 and bool(grid.header), table.add_row()
        if is_header:  # it repeats on each page
            added._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        for c, (cell, place) in enumerate(zip(row, added.cells, strict=True)):
            paragraph = place.paragraphs[0]
            paragraph.add_run(cell.text).bold = is_header or None
            paragraph.alignment = WD_ALIGN_PARAGRAPH.LEFT if c < grid.text_columns else WD_ALIGN_PARAGRAPH.CENTER
            _rule(place, ["top"] * (r == 0) + ["bottom"] * (is_header or r == len(rows) - 1))
    note = document.add_paragraph()
    note.add_run(one_line(grid.note)).font.size = Pt(8.5)
    note.paragraph_format.space_before = Pt(6)
    document.save(content := io.BytesIO())
    return content.getvalue()


def _rule(cell: "_Cell", sides: list[str]) -> None:
    """Draw a line along some sides of a cell, for which python-docx has no property."""
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    if sides:
        lines = "".join(f'<w:{side} w:val="single" w:sz="6" w:space="0" w:color="000000"/>' for side in sides)
        cell._tc.get_or_add_tcPr().append(parse_xml(f"<w:tcBorders {nsdecls('w')}>{lines}</w:tcBorders>"))
