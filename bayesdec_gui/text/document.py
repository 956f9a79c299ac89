"""The blocks that a document is made of, and the functions that render them as plain text, HTML or LaTeX.

Text in a block is never read as markup, except that equations are passed to LaTeX as they are.
"""

import html
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from bayesdec_gui.core.tables.colours import MUTED, TEXT, ColourId

_LONGEST_UNWRAPPED_NAME = 13  # in characters; so short a name stays on one line with its colour swatch


@dataclass(frozen=True)
class Heading:
    """Holds the title of a section."""

    text: str


@dataclass(frozen=True)
class Paragraph:
    """Holds a run of text."""

    text: str
    quiet: bool = False
    """Whether it is a side note, shown in a muted colour."""


@dataclass(frozen=True)
class ColouredName:
    """Holds the name of a class or an action, to be shown beside a swatch of its colour."""

    text: str
    colour_id: ColourId

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class InputLink(ColouredName):
    """Holds the name of a scenario input, which the window shows as a link to that input's cell."""

    colour_id: ColourId = TEXT
    target: str = ""
    """The key of the input."""


@dataclass(frozen=True)
class Grid:
    """Holds a table, with an optional header row."""

    rows: Sequence[Sequence[str | ColouredName]]
    header: Sequence[str] = ()
    text_columns: int = 1
    """How many columns at the left hold text. The rest hold numbers, and are aligned to the right."""


@dataclass(frozen=True)
class Equations:
    """Holds equations as pairs of left and right sides, already written as plain text or as LaTeX."""

    rows: Sequence[tuple[str, str]]


Block = Heading | Paragraph | Grid | Equations


def as_text(blocks: Iterable[Block]) -> str:
    """Render blocks as plain text, with tables in aligned columns."""
    lines: list[str] = []
    for block in blocks:
        match block:
            case Heading(text):
                lines += ["", text]
            case Paragraph(text):
                lines.append(f"  {text}")
            case Equations(rows):
                lines += [f"  {left} = {right}" for left, right in rows]
            case Grid(cells, header, text_columns):
                all_rows = [header, *cells] if header else cells
                table = [[str(cell) for cell in row] for row in all_rows]
                widths = [max(map(len, column)) for column in zip(*table, strict=True)]
                for row in table:
                    alignments = ("<" if i < text_columns else ">" for i in range(len(row)))
                    lines.append("".join(map("  {:{}{}}".format, row, alignments, widths)))
    return "\n".join(line.rstrip() for line in lines).lstrip("\n") + "\n"


def as_html(blocks: Iterable[Block], css_colour: Callable[[ColourId], str], paper: bool = False) -> str:
    """Render blocks as HTML. On `paper` there are no links, and a table is only as wide as it needs to be."""

    def cell(content: str | ColouredName, align_right: bool, style: str = "") -> str:
        text = html.escape(str(content))
        if isinstance(content, InputLink):
            if paper:
                return f"<td>{text}</td>"
            link_style = f"color:{css_colour(0)};text-decoration:none"
            return f'<td><a href="#{quote(content.target)}" style="{link_style}">{text}</a></td>'
        swatch = ""
        if isinstance(content, ColouredName):
            swatch = f'<span style="color:{css_colour(content.colour_id)}">■</span>&nbsp;'
            if not style and len(text) <= _LONGEST_UNWRAPPED_NAME:
                style = ' style="white-space:pre"'
        alignment = "right" if align_right else "left"
        return f'<td align="{alignment}"{style}>{swatch}{text}</td>'

    quiet_style = f' style="color:{css_colour(MUTED)}"'
    parts = []
    for block in blocks:
        match block:
            case Heading(text):
                parts.append(f"<h4>{html.escape(text)}</h4>")
            case Paragraph(text, is_quiet):
                parts.append(f"<p{quiet_style if is_quiet else ''}>{html.escape(text)}</p>")
            case Equations(rows):
                lines = (f"<tr>{cell(left, True)}<td>=</td>{cell(right, False)}</tr>" for left, right in rows)
                parts.append(f'<table cellspacing="4">{"".join(lines)}</table>')
            case Grid(cells, header, text_columns):
                html_rows = []
                if header:
                    html_rows.append(
                        "".join(cell(name, i >= text_columns, quiet_style) for i, name in enumerate(header))
                    )
                html_rows += ["".join(cell(each, i >= text_columns) for i, each in enumerate(row)) for row in cells]
                attribute = 'class="grid"' if paper else 'width="99%"'
                parts.append(f"<table {attribute}><tr>{'</tr><tr>'.join(html_rows)}</tr></table>")
    return re.sub(r"(&[lg]t;|[≤≥]) ", "\\1\u00a0", "".join(parts))  # an operator stays with its number


_LATEX_ESCAPES = {letter: "\\" + letter for letter in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "“": "``",
    "”": "''",
    "…": r"\ldots{}",
}
_SYMBOLS = {"−": "-", "×": r"\times", "∞": r"\infty", "≤": r"\le", "≥": r"\ge", "±": r"\pm"}
# In Unicode order from α. A dash stands for a letter that has no LaTeX command here: omicron and the final sigma.
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - pi rho - sigma tau upsilon"
_GREEK += " phi chi psi omega"
_SYMBOLS |= {chr(ord("α") + i): f"\\{name}" for i, name in enumerate(_GREEK.split()) if name != "-"}
_SYMBOLS |= {chr(ord("₀") + digit): f"_{digit}" for digit in range(10)}
_LATEX_ESCAPES |= {letter: f"${command}$" for letter, command in _SYMBOLS.items()}


def latex_text(text: str) -> str:
    """Escape text for LaTeX, turning Greek letters and mathematical symbols into commands."""
    return "".join(_LATEX_ESCAPES.get(letter, letter) for letter in text)


def latex_number(text: str) -> str:
    """Convert a formatted number, such as "−1.5e−7", for LaTeX's maths mode."""
    text = text.replace("−", "-").replace("∞", r"\infty").replace("…", r"\ldots").replace("exp", r"\exp")
    return re.sub(r"e(-?\d+)", r" \\cdot 10^{\1}", text)


def as_latex(blocks: Iterable[Block]) -> str:
    """Render headings, paragraphs and equations as LaTeX. Tables are left out."""
    parts = [r"% Needs \usepackage{amsmath}"]
    for block in blocks:
        match block:
            case Heading(text):
                parts.append(rf"\subsubsection*{{{latex_text(text)}}}")
            case Paragraph(text):
                parts.append(latex_text(text))
            case Equations(rows):
                lines = " \\\\\n".join(f"  {left} &= {right}" for left, right in rows)
                parts.append(f"\\begin{{align*}}\n{lines}\n\\end{{align*}}")
    return "\n".join(parts) + "\n"
