"""Writes a table for a paper in the two forms that a clipboard holds, so that a spreadsheet changes nothing in it."""

import html
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from bayesdec_gui.display.document import Grid
from bayesdec_gui.util.encoding import escape_formula

_PLAIN_NUMBER = re.compile(r"−?(0|[1-9]\d{0,14})(\.\d{1,12})?")
_NEGATIVE_NUMBER = re.compile(r"[−-]\d+(\.\d+)?(e[-+]?\d+)?")
_COUNTS = re.compile(r"([\d,]+)/([\d,]+)")
_MONTH = (
    "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?)"
)
_LIKE_A_DATE = re.compile(rf"\d+([-/:]\d+)+|{_MONTH}[-/ ]?\d+|\d+[-/ ]?{_MONTH}", re.IGNORECASE)
_RULE = "solid black 1pt"
# Excel reads the style, and LibreOffice the attribute.
_TEXT_STYLE, _TEXT_ATTRIBUTE = r"mso-number-format:'\@'", ' sdnum="1033;0;@"'


class Cell(NamedTuple):
    """Holds one cell's text, on one line."""

    text: str
    is_name: bool
    """Whether it is in the header or in a column of names, and so stays text even if it reads as a number."""

    @property
    def number(self) -> float | None:
        """The cell's value if it is a figure and nothing but a number, and otherwise None."""
        return None if self.is_name or not _PLAIN_NUMBER.fullmatch(self.text) else float(self.text.replace("−", "-"))


def cells_of(grid: Grid) -> Iterator[list[Cell]]:
    """Yield the header, if there is one, and then each row."""
    for row in filter(None, (grid.header, *grid.rows)):
        yield [Cell(one_line(str(each)), row is grid.header or i < grid.text_columns) for i, each in enumerate(row)]


def one_line(text: str) -> str:
    """Replace line breaks, tabs and control characters, which would split a cell or spoil a file, by spaces."""
    return re.sub(r"[\x00-\x20\x85\u2028\u2029\ufffe\uffff]+", " ", text).strip()


def plain_rows(grid: Grid) -> list[list[str | Decimal]]:
    """Return the cells for a format with no types, spelt so that a spreadsheet takes none for a date or a formula.

    A negative number is given as a number, since as text its sign would be escaped or not understood.
    """

    def spelt(cell: Cell) -> str | Decimal:
        if _NEGATIVE_NUMBER.fullmatch(cell.text):
            return Decimal(cell.text.replace("−", "-"))
        if not cell.is_name and (counts := _COUNTS.fullmatch(cell.text)):
            return " of ".join(counts.groups())
        return f"'{cell.text}" if _LIKE_A_DATE.fullmatch(cell.text) else escape_formula(cell.text)

    return [list(map(spelt, row)) for row in cells_of(grid)]


def tab_separated(grid: Grid) -> str:
    """Return the table as lines of cells with tabs between them."""

    def quoted(text: str) -> str:
        return '"{}"'.format(text.replace('"', '""')) if text.startswith('"') else text

    return "".join("\t".join(quoted(str(each)) for each in row) + "\n" for row in plain_rows(grid))


def html_to_paste(grid: Grid) -> str:
    """Return the table as a page with a journal's three rules, its caption above and its footnote below."""
    rows, lines = list(cells_of(grid)), []
    for r, row in enumerate(rows):
        is_header = r == 0 and bool(grid.header)
        rules = [f"border-top:{_RULE}"] * (r == 0) + [f"border-bottom:{_RULE}"] * (is_header or r == len(rows) - 1)
        tag, cells = "th" if is_header else "td", []
        for c, cell in enumerate(row):
            is_text = cell.number is None
            alignment = f"text-align:{'left' if c < grid.text_columns else 'center'}"
            style = ";".join([alignment, "padding:2pt 6pt", *rules, *[_TEXT_STYLE] * is_text])
            cells.append(f'<{tag} style="{style}"{_TEXT_ATTRIBUTE * is_text}>{html.escape(cell.text)}</{tag}>')
        lines.append(f"<tr>{''.join(cells)}</tr>")

    def paragraph(text: str, style: str) -> str:
        return f'<p style="{style}">{html.escape(escape_formula(text))}</p>' if text else ""

    return (
        f'<html><head><meta charset="utf-8"></head><body>{paragraph(grid.caption, "font-weight:bold")}'
        f'<table style="border-collapse:collapse">{"".join(lines)}</table>'
        f"{paragraph(grid.note, 'font-size:9pt')}</body></html>"
    )
